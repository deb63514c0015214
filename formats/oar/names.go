package oar

// OpenSimulator reads only ASCII in entry names. What that would lose of a region's or a folder's
// name rides along in an entry of its own, and counts for as long as it still fits.

import (
	"encoding/json"
	"path"
	"strings"
)

const (
	regionNameEntry  = "name.txt"
	folderNamesEntry = "folders.json"
)

// asciiName puts ? for what is not printable ASCII, as OpenSimulator does.
func asciiName(name string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, name)
}

var withoutSeparators = strings.NewReplacer("/", "_", `\`, "_")

// plainName is a name fit for one level of a path, also on a disk.
func plainName(name string) string {
	const longest = 160
	name = withoutSeparators.Replace(asciiName(name))
	return name[:min(len(name), longest)]
}

// regionNames has the names that settings and terrain files gave, and those that rode along.
type regionNames struct{ filed, ridden map[*Region]string }

func note(names *map[*Region]string, region *Region, name string) {
	if *names == nil {
		*names = map[*Region]string{}
	}
	(*names)[region] = name
}

func (n *regionNames) fromFile(p place) {
	p.Region.Name = strings.TrimSuffix(p.rest, path.Ext(p.rest))
	note(&n.filed, p.Region, p.Region.Name)
}

func (n *regionNames) restore() {
	for region, name := range n.ridden {
		if filed, ok := n.filed[region]; !ok || filed == plainName(name) {
			region.Name = name
		}
	}
}

func parseFolderNames(data []byte) (map[Folder]Folder, error) {
	var folders []Folder
	err := json.Unmarshal(data, &folders)
	names := map[Folder]Folder{}
	for _, folder := range folders {
		names[Folder(asciiName(string(folder)))] = folder
	}
	return names, err
}
