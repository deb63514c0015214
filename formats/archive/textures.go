package archive

// The sections of a texture entry that matter here, and the size of a value in each of them all.
const textureSection, materialSection = 0, 10

var sectionSizes = [...]int{16, 4, 4, 4, 2, 2, 2, 1, 1, 1, 16}

// eachFaceValue visits each section's default and then its exceptions, as far as the entry goes.
func eachFaceValue(entry string, visit func(section int, value string)) {
	for section, size := range sectionSizes {
		for faces := byte(1); faces != 0; {
			if len(entry) < size {
				return
			}
			visit(section, entry[:size])
			entry, faces = entry[size:], 0
			for more := true; more && entry != ""; entry = entry[1:] {
				faces, more = faces|entry[0]&0x7f, entry[0]&0x80 != 0
			}
		}
	}
}
