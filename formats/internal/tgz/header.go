// Package tgz has the pieces of a gzipped tar in the dialect that OpenSimulator reads.
package tgz

import "strings"

// BlockSize is the unit of a tar.
const BlockSize = 512

const nameSize = 100

// AppendHeader appends a V7 header, after a GNU long name if one is needed. archive/tar cannot
// write these: OpenSimulator wants no NUL after a long name. A name that ends in a slash is a folder.
func AppendHeader(buf []byte, name string, size int64) []byte {
	if len(name) > nameSize {
		buf = AppendPadding(append(appendBlock(buf, "././@LongLink", int64(len(name)), 'L'), name...), int64(len(name)))
	}
	if strings.HasSuffix(name, "/") {
		return appendBlock(buf, name, 0, '5')
	}
	return appendBlock(buf, name, size, '0')
}

// SetSize corrects the size in the header with which buf ends.
func SetSize(buf []byte, size int64) {
	block := buf[len(buf)-BlockSize:]
	putOctal(block[124:135], size)
	copy(block[148:156], "        ")
	var sum int64
	for _, b := range block[:157] {
		sum += int64(b)
	}
	putOctal(block[148:154], sum)
	block[154] = 0
}

// AppendPadding fills the last block of an entry of the given size.
func AppendPadding(buf []byte, size int64) []byte {
	return append(buf, make([]byte, -size&(BlockSize-1))...)
}

func appendBlock(buf []byte, name string, size int64, kind byte) []byte {
	// The time is OpenSimulator's constant, which keeps equal content equal.
	const modeOwnerAndGroup, modified = "0000644\x000000000\x000000000", "11017037332"
	buf = append(buf, make([]byte, BlockSize)...)
	block := buf[len(buf)-BlockSize:]
	// Some readers take a V7 name that ends in a slash for a folder, even if it was cut there.
	if copy(block[:nameSize], name); len(name) > nameSize {
		block[nameSize-1] = '_'
	}
	if copy(block[nameSize:], modeOwnerAndGroup); kind == '5' {
		copy(block[nameSize:], "0000755")
	}
	copy(block[136:], modified)
	block[156] = kind
	SetSize(buf, size)
	return buf
}

func putOctal(field []byte, value int64) {
	for i := len(field) - 1; i >= 0; i-- {
		field[i], value = '0'+byte(value&7), value>>3
	}
}
