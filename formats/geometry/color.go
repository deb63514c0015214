package geometry

import "image/color"

// FaceColor returns the sRGB tint and opacity that a part's TextureEntry gives to a face. What the
// entry does not say is opaque white. It does not allocate.
func FaceColor(textureEntry string, face uint8) color.NRGBA {
	const textureSize, colorSize = 16, 4
	_, rest := faceValue(textureEntry, textureSize, face)
	stored, _ := faceValue(rest, colorSize, face)
	if stored == "" {
		return color.NRGBA{R: 255, G: 255, B: 255, A: 255}
	}
	return color.NRGBA{R: ^stored[0], G: ^stored[1], B: ^stored[2], A: ^stored[3]}
}

// faceValue reads one section: a default, then pairs of a face mask and a value, then a zero mask.
func faceValue(data string, size int, face uint8) (value, rest string) {
	for applies := true; len(data) >= size; {
		if applies {
			value = data[:size]
		}
		data = data[size:]
		var mask uint64
		for more := true; more && data != ""; data = data[1:] {
			mask, more = mask<<7|uint64(data[0]&0x7f), data[0]&0x80 != 0
		}
		if mask == 0 {
			return value, data
		}
		applies = mask>>face&1 != 0
	}
	return value, ""
}
