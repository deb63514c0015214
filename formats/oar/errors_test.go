package oar_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/oar"
)

// checkError wants a typed error on one printable line that names the file.
func checkError(t *testing.T, err error) *oar.Error {
	t.Helper()
	e, ok := errors.AsType[*oar.Error](err)
	if !ok || !strings.Contains(e.Error(), "region.oar: ") || strings.Contains(e.Error(), "internal error") ||
		strings.ContainsFunc(e.Error(), func(r rune) bool { return !unicode.IsPrint(r) }) {
		t.Fatalf("got %q", err)
	}
	return e
}

// afterControl returns archive.xml and then a header with no content.
func afterControl(t *testing.T, header tar.Header) []byte {
	packed := fixture.Tar(t, control)
	out := bytes.NewBuffer(packed[:len(packed)-1024])
	if err := tar.NewWriter(out).WriteHeader(&header); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestFaults(t *testing.T) {
	with := func(name, content string) []byte {
		return fixture.Tar(t, control, fixture.File{Name: name, Content: content})
	}
	controlled := func(xml string, files ...fixture.File) []byte {
		return fixture.Tar(t, append(files, fixture.File{Name: "archive.xml", Content: xml})...)
	}
	const opening = `<archive major_version="1" minor_version="0">`
	plain := fixture.Tar(t, small...)
	badSum := fixture.Gzip(t, plain)
	badSum[len(badSum)-6]++
	badHeader := slices.Clone(plain)
	badHeader[1024]++

	for _, c := range []struct {
		data        []byte
		cause       error
		entry, text string
	}{
		{nil, oar.ErrNotArchive, "", "empty"},
		{[]byte("PK\x03\x04"), oar.ErrNotArchive, "", "zip"},
		{[]byte("\x89PNG\r\n" + strings.Repeat("x", 600)), oar.ErrNotArchive, "", "PNG"},
		{fixture.Gzip(t, []byte("hello")), oar.ErrNotArchive, "", "not a tar"},
		{fixture.Tar(t, object("a")), oar.ErrNotArchive, "", "no archive.xml"},
		{with("inventory/objects/", ""), oar.ErrInventoryArchive, "", "IAR"},
		{controlled(`<archive major_version="2" minor_version="0"/>`), oar.ErrVersion, "archive.xml", "2.0"},
		{controlled(`<archive/>`), oar.ErrVersion, "archive.xml", "major_version"},
		{controlled(`<html/>`), nil, "archive.xml", "html"},
		{controlled(opening + `<region_info><size_in_meters>99999,1</size_in_meters></region_info></archive>`), oar.ErrLimit, "archive.xml", "99999"},
		{controlled(opening+`<regions><row><region><dir>a</dir></region></row></regions></archive>`, object("a")), nil, "objects/a.xml", "no region"},
		{badSum, oar.ErrCorrupt, "", "checksum"},
		{badHeader, oar.ErrCorrupt, "", `after entry "archive.xml"`},
		{slices.Concat(plain, plain), oar.ErrCorrupt, "", "follows the end"},
		{plain[:1540], oar.ErrTruncated, small[1].Name, "cut short"},
		{with("objects/\x1b[2J\n.xml", "<SceneObjectGroup>\x1b"), nil, "objects/\x1b[2J\n.xml", `\x1b[2J\n`},
		{with("landdata/a.xml", "<LandData><Area>\u009b</Area></LandData>"), nil, "landdata/a.xml", "<Area>"},
		{with("settings/a.xml", ""), nil, "settings/a.xml", "no XML"},
		{with("terrains/a.r32", "12345"), nil, "terrains/a.r32", "5 bytes"},
		{afterControl(t, tar.Header{Name: "objects/a.xml", Size: oar.MaxObjectSize + 1}), oar.ErrLimit, "objects/a.xml", "at most"},
		{afterControl(t, tar.Header{Name: "landdata/a.xml", Size: oar.MaxDocumentSize + 1}), oar.ErrLimit, "landdata/a.xml", "at most"},
		{afterControl(t, tar.Header{Name: "assets/a", Size: oar.MaxEntrySize + 1}), oar.ErrLimit, "assets/a", "at most"},
		{afterControl(t, tar.Header{Name: "assets/a", Typeflag: tar.TypeSymlink, Linkname: "b"}), nil, "assets/a", "link"},
	} {
		_, err := oar.Read(t.Context(), fixture.Save(t, c.data), new(content).handler())
		if e := checkError(t, err); e.Entry != c.entry || !strings.Contains(e.Error(), c.text) || c.cause != nil && !errors.Is(e, c.cause) {
			t.Errorf("got %v\nwant entry %q, %v, %q", err, c.entry, c.cause, c.text)
		}
	}
}

func TestMissingFile(t *testing.T) {
	_, err := oar.Read(t.Context(), filepath.Join(t.TempDir(), "region.oar"), oar.Handler{})
	if !errors.Is(checkError(t, err), fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestRealInventoryArchivesAreRecognised(t *testing.T) {
	for _, name := range []string{"opensim/inventory.iar", "public/cars.iar", "public/diva-objects-2010.iar"} {
		h := oar.Handler{Manifest: func(*oar.Manifest) error { return errors.New("the handler was called") }}
		if _, err := oar.Read(t.Context(), fixture.Archive(t, name), h); !errors.Is(err, oar.ErrInventoryArchive) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestEveryTruncationIsNoticed(t *testing.T) {
	plain := fixture.Tar(t, small...)
	packed := fixture.Gzip(t, plain)
	var cuts [][]byte
	for n := 1; n < len(packed); n++ {
		cuts = append(cuts, packed[:n])
	}
	for n := 128; n < len(plain)-512; n += 128 {
		if cuts = append(cuts, plain[:n]); n%512 != 0 { // a sound gzip may end between entries
			cuts = append(cuts, fixture.Gzip(t, plain[:n]))
		}
	}
	for _, cut := range cuts {
		for _, h := range []oar.Handler{{}, new(content).handler()} {
			if err := readBytes(t.Context(), cut, h); !errors.Is(err, oar.ErrTruncated) {
				t.Errorf("%d bytes, starting %q, gave %v", len(cut), cut[:1], err)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	plain := fixture.Tar(f, small...)
	f.Add(plain)
	f.Add(fixture.Gzip(f, plain))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := readBytes(t.Context(), data, new(content).handler()); err != nil {
			_ = checkError(t, err)
		}
	})
}

// FuzzEntry gets past the checksums that stop most of FuzzRead's inputs.
func FuzzEntry(f *testing.F) {
	for _, file := range small {
		f.Add(file.Name, file.Content)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		if strings.Contains(name, "\x00") || strings.HasSuffix(name, "/") {
			t.Skip("tar cannot hold a file of this name")
		}
		packed := fixture.Tar(t, fixture.File{Name: name, Content: text}, control)
		if err := readBytes(t.Context(), packed, new(content).handler()); err != nil {
			_ = checkError(t, err)
		}
	})
}
