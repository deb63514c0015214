package hosting

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/klauspost/compress/zstd"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
)

// maxParcel is the most bytes in a parcel before compression, which may add a few.
const maxParcel = grid.MaxMessage - 1<<20

// parcel is a delivery on its way. Between hosts it is one zstd frame of pieces, each after its
// length as a uvarint: these fields as JSON, and then each traveller in the native encoding.
type parcel struct {
	region.Delivery
	// Host is the sender's, which has the assets.
	Host   uuid.UUID
	Assets []region.Asset `json:",omitempty"`
	// Left is when each hand-over was held, or zero if time in transit is not to count.
	Left []time.Time

	shelf region.Shelf
}

func (p *parcel) to() region.Destination { return p.Handovers[0].To }

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest)) // the option is valid
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxParcel)) // the option is valid
		return decoder
	})
	decoders = sync.Pool{New: func() any { return new(linkset.Decoder) }}
)

func appendPiece(whole, piece []byte) []byte {
	return append(binary.AppendUvarint(whole, uint64(len(piece))), piece...)
}

func (p *parcel) encode() ([]byte, error) {
	piece, err := json.Marshal(p)
	whole := appendPiece(nil, piece)
	for _, h := range p.Handovers {
		for i := 0; i < len(h.Travellers) && err == nil; i++ {
			piece, err = h.Travellers[i].Linkset.AppendBinary(piece[:0])
			if whole = appendPiece(whole, piece); len(whole) > maxParcel {
				err = grid.ErrTooLarge
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return compressor().EncodeAll(whole, nil), nil
}

func decodeParcel(payload []byte) (p *parcel, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%w: %w", grid.ErrMalformed, err)
		}
	}()
	whole, err := decompressor().DecodeAll(payload, nil)
	if err != nil {
		return nil, err
	}
	next := func() (piece []byte) {
		if size, width := binary.Uvarint(whole); width > 0 && size <= uint64(len(whole)-width) {
			piece, whole = whole[width:][:size], whole[width:][size:]
		}
		return piece
	}
	p = &parcel{}
	if err := json.Unmarshal(next(), p); err != nil {
		return nil, err
	} else if len(p.Handovers) == 0 || len(p.Left) != len(p.Handovers) {
		return nil, errors.New("it has no hand-overs, or not a time for each")
	}
	decoder := decoders.Get().(*linkset.Decoder)
	defer decoders.Put(decoder)
	for _, h := range p.Handovers {
		for i := range h.Travellers {
			if h.Travellers[i].Linkset, err = decoder.Decode(next()); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}
