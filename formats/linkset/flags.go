package linkset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Flags is OpenSimulator's PrimFlags. All 32 bits are kept; those with a meaning here are named.
type Flags uint32

// The flags that bear on simulation.
const (
	FlagPhysical     Flags = 1 << 0
	FlagScripted     Flags = 1 << 6
	FlagPhantom      Flags = 1 << 10
	FlagVolumeDetect Flags = 1 << 14
	FlagDieAtEdge    Flags = 1 << 24
	FlagReturnAtEdge Flags = 1 << 25
	FlagTemporary    Flags = 1 << 29

	// LinksetFlags are the bits that the root sets for the whole linkset.
	LinksetFlags = FlagPhysical | FlagPhantom | FlagVolumeDetect | FlagDieAtEdge | FlagReturnAtEdge | FlagTemporary
)

var flagNames = strings.Fields(`
	Physics CreateSelected ObjectModify ObjectCopy ObjectAnyOwner ObjectYouOwner Scripted Touch
	ObjectMove Money Phantom InventoryEmpty JointHinge JointP2P JointLP2P JointWheel
	AllowInventoryDrop ObjectTransfer ObjectGroupOwned ObjectYouOfficer CameraDecoupled AnimSource
	CameraSource CastShadows DieAtEdge ReturnAtEdge Sandbox Flying ObjectOwnerModify TemporaryOnRez
	Temporary ZlibCompressed`)

// String returns OpenSimulator's names for the bits, joined by spaces, or "None".
func (f Flags) String() string {
	if f == 0 {
		return "None"
	}
	var names []string
	for bit, name := range flagNames {
		if f&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// ParseFlags reads names or decimal numbers, separated by spaces or commas.
func ParseFlags(text string) (Flags, error) {
	words := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if len(words) == 0 {
		return 0, fmt.Errorf("%.40q names no flag", text)
	}
	var flags Flags
	for _, word := range words {
		if bit := slices.Index(flagNames, word); bit >= 0 {
			flags |= 1 << bit
		} else if word != "None" {
			n, err := strconv.ParseInt(word, 10, 64)
			if err != nil || n < -1<<31 || n >= 1<<32 {
				return 0, fmt.Errorf("%.40q is not a flag", word)
			}
			flags |= Flags(n)
		}
	}
	return flags, nil
}
