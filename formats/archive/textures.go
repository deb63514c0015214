package archive

import "image/color"

// The sections of a texture entry that matter here, and the size of a value in each of them all.
const textureSection, colorSection, materialSection = 0, 1, 10

var sectionSizes = [...]int{16, 4, 4, 4, 2, 2, 2, 1, 1, 1, 16}

// eachFaceValue visits each section's default and then its exceptions, as far as the entry goes.
func eachFaceValue(entry string, visit func(section int, isDefault bool, value string)) {
	for section, size := range sectionSizes {
		for isDefault, faces := true, byte(1); faces != 0; isDefault = false {
			if len(entry) < size {
				return
			}
			visit(section, isDefault, entry[:size])
			entry, faces = entry[size:], 0
			for more := true; more && entry != ""; entry = entry[1:] {
				faces, more = faces|entry[0]&0x7f, entry[0]&0x80 != 0
			}
		}
	}
}

func defaultColor(entry string) color.NRGBA {
	tint := color.NRGBA{255, 255, 255, 255}
	eachFaceValue(entry, func(section int, isDefault bool, v string) {
		if section == colorSection && isDefault {
			tint = color.NRGBA{^v[0], ^v[1], ^v[2], ^v[3]}
		}
	})
	return tint
}
