package objectxml

import (
	"math"
	"strconv"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/xmltext"
)

const exactDigits = 15 // any number of this many digits is exact as a float64

var powersOfTen = [exactDigits + 1]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// plainFloat reads a leading number of the form -12.345 and returns its length, or 0 where strconv
// must decide. The result has exactly strconv's bits: one division of exact operands gives the
// nearest float64, and rounding that again can go wrong only if it lies halfway between two float32s.
func plainFloat(text []byte) (f float32, length int) {
	var digits uint64
	i := 0
	if len(text) > 0 && text[0] == '-' {
		i++
	}
	first := i
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		digits = digits*10 + uint64(text[i]-'0')
	}
	count, decimals := i-first, 0
	if i < len(text) && text[i] == '.' {
		for i++; i < len(text) && text[i]-'0' <= 9; i++ {
			digits = digits*10 + uint64(text[i]-'0')
			decimals++
		}
	}
	if count += decimals; count == 0 || count > exactDigits {
		return 0, 0
	}
	wide := float64(int64(digits)) / powersOfTen[decimals]
	const droppedBits = 52 - 23
	if math.Float64bits(wide)&(1<<droppedBits-1) == 1<<(droppedBits-1) {
		return 0, 0
	}
	return math.Float32frombits(math.Float32bits(float32(wide)) | uint32(first)<<31), i
}

func parseFloat(text []byte) (float32, bool) {
	if f, n := plainFloat(text); n > 0 && n == len(text) {
		return f, true
	}
	f, ok := xmltext.ParseFloat(string(text), 32)
	return float32(f), ok
}

// appendFloat writes the shortest text that gives the same bits, in a spelling that .NET reads.
func appendFloat(buf []byte, f float64, bitSize int) []byte {
	switch size := math.Abs(f); {
	case size < 1e6 && f == math.Trunc(f) && !math.Signbit(f):
		return strconv.AppendInt(buf, int64(f), 10)
	case math.IsInf(f, 1):
		return append(buf, "INF"...)
	case math.IsInf(f, -1):
		return append(buf, "-INF"...)
	case size != 0 && (size < 1e-4 || size >= 1e15):
		return strconv.AppendFloat(buf, f, 'E', -1, bitSize)
	}
	return strconv.AppendFloat(buf, f, 'f', -1, bitSize)
}

func parseInteger(text []byte, lowest, highest int64) (int64, bool) {
	n, err := strconv.ParseInt(string(text), 10, 64)
	return n, err == nil && n >= lowest && n <= highest
}

const idLength = 36

var (
	hexValues = func() (table [256]byte) {
		for c := range table {
			table[c] = 0xff
		}
		for value := range byte(16) {
			table["0123456789abcdef"[value]], table["0123456789ABCDEF"[value]] = value, value
		}
		return table
	}()
	idBytePlaces = [16]uint8{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34}
)

// plainID reads an id in its usual spelling, with hyphens.
func plainID(text *[idLength]byte) (id uuid.UUID, ok bool) {
	var seen byte
	for i, place := range &idBytePlaces {
		high, low := hexValues[text[place]], hexValues[text[place+1]]
		id[i] = high<<4 | low
		seen |= high | low
	}
	return id, seen < 16 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-'
}

func appendID(buf []byte, id *uuid.UUID) []byte {
	const digits = "0123456789abcdef"
	text := [idLength]byte{8: '-', 13: '-', 18: '-', 23: '-'}
	for i, place := range &idBytePlaces {
		text[place], text[place+1] = digits[id[i]>>4], digits[id[i]&15]
	}
	return append(buf, text[:]...)
}
