package property_test

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/property"
)

type mood int

func (m mood) MarshalText() ([]byte, error) { return []byte([]string{"calm", "angry"}[m]), nil }

func (m *mood) UnmarshalText(text []byte) error {
	if *m = map[string]mood{"angry": 1}[string(text)]; *m == 0 && string(text) != "calm" {
		return fmt.Errorf("%q is no mood", text)
	}
	return nil
}

type Armour struct {
	Rating uint8
	Dents  int `heartland:",transient"`
}

type creature struct {
	Armour
	HitPoints float32 `heartland:"health"`
	PackID    uint64
	Mood      mood
	Home      mgl32.Vec3
	Facing    mgl32.Quat
	Prey      property.Ref
	Spare     *Armour
	Loot      []Armour
	Scores    map[int]string
	Grudges   map[property.Ref]mood
	Portrait  []byte
	Anything  any
	Cache     string `heartland:"-"`
}

func wolf() creature {
	return creature{
		Armour{3, 0}, 0.1, math.MaxUint64, 1, mgl32.Vec3{1, 2, 3}, mgl32.Quat{W: 4, V: mgl32.Vec3{1, 2, 3}}, property.Ref{7},
		&Armour{Rating: 9}, []Armour{{Rating: 1}}, map[int]string{-5: "x"}, map[property.Ref]mood{{8}: 1}, []byte{0, 255},
		property.Map{"deep": []any{true, nil, "text"}}, "",
	}
}

func marshal(t *testing.T, convert func(any) (any, error), value any) property.Map {
	t.Helper()
	plain, err := convert(value)
	if err != nil {
		t.Fatal(err)
	}
	return plain.(property.Map)
}

func TestStructSurvivesBytesAndJSON(t *testing.T) {
	original := wolf()
	original.Dents, original.Loot[0].Dents, original.Cache = 1, 2, "cache"
	values := marshal(t, property.MarshalLasting, original)
	fromBytes, err := property.Decode(property.Encode(values))
	if err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(values)
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	var fromJSON any
	if err := decoder.Decode(&fromJSON); err != nil || !strings.Contains(string(text), `"facing":[1,2,3,4],`) || !strings.Contains(string(text), `"health":0.1,`) {
		t.Fatalf("%v: %s", err, text)
	}
	for _, values := range []property.Map{fromBytes, marshal(t, property.Marshal, fromJSON)} {
		var got creature
		if err := property.Unmarshal(values, &got); err != nil || !reflect.DeepEqual(got, wolf()) {
			t.Errorf("%v: %+v", err, got)
		}
	}
	if all := marshal(t, property.Marshal, original); all["dents"] != int64(1) || all["pack_id"] == nil {
		t.Errorf("Marshal = %v", all)
	}
}

func TestErrorsNameTheValue(t *testing.T) {
	for want, values := range map[string]property.Map{
		"health: wants a number, not text":         {"health": "full"},
		"health: 1e+39 is out of range":            {"health": 1e39},
		"rating: 256 is out of range":              {"rating": int64(256)},
		"pack_id: -1 is out of range":              {"pack_id": int64(-1)},
		"dents: wants a whole number, not 1.5":     {"dents": 1.5},
		"dents: 1e+30 is out of range":             {"dents": 1e30},
		`mood: "sad" is no mood`:                   {"mood": "sad"},
		"home: wants a list of 3, not of 1":        {"home": []any{1.0}},
		"home[1]: wants a number, not null":        {"home": []any{1.0, nil, 1.0}},
		"loot[0].colour: there is no such key":     {"loot": []any{property.Map{"colour": "red"}}},
		"scores.many: wants a number, not text":    {"scores": property.Map{"many": "x"}},
		"prey: invalid UUID":                       {"prey": "deer"},
		"spare: wants a map, not true or false":    {"spare": true},
		"portrait: wants base64 text, not a numbe": {"portrait": 1.0},
	} {
		var fault *property.Error
		if err := property.Unmarshal(values, new(creature)); !errors.As(err, &fault) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("error = %v, want %s", err, want)
		}
	}
	loop := property.Map{}
	loop["self"] = loop
	for want, value := range map[string]any{
		"a[1]: NaN is not a finite": property.Map{"a": []float64{0, math.NaN()}},
		"1e999 is not a finite":     json.Number("1e999"),
		"nests deeper":              loop,
		"cannot be a property":      func() {},
	} {
		if _, err := property.Marshal(value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %s", err, want)
		}
	}
}

func TestUnmarshalNeverWritesThroughSharedValues(t *testing.T) {
	original := wolf()
	twin := original
	values := property.Map{"spare": property.Map{"dents": 1.0, "gone": 1.0}, "loot": []any{property.Map{}}, "scores": property.Map{"1": "y"}}
	if err := property.UnmarshalLenient(values, &twin); err != nil || !reflect.DeepEqual(original, wolf()) || *twin.Spare != (Armour{9, 1}) {
		t.Errorf("%v: %+v", err, twin.Spare)
	}
}

func TestEncodingIsFixed(t *testing.T) {
	values := property.Map{"b": []any{nil, true, int64(-2), float32(1), "é"}, "a": property.Ref{15: 1}}
	const want = "0b02" + "0161" + "09" + "00000000000000000000000000000001" + "0162" + "0a05" + "00" + "02" + "0303" + "050000803f" + "0702c3a9"
	if got := hex.EncodeToString([]byte(property.Encode(values))); got != want {
		t.Errorf("encoding = %s", got)
	}
	moved := property.MapRefs(property.Map{"in": []any{values}}, func(property.Ref) property.Ref { return property.Ref{2} })
	if got := moved.(property.Map)["in"].([]any)[0].(property.Map)["a"]; got != (property.Ref{2}) || values["a"] == got {
		t.Errorf("MapRefs gave %v", got)
	}
}

func FuzzDecode(f *testing.F) {
	plain, _ := property.Marshal(wolf())
	f.Add(property.Encode(plain.(property.Map)))
	f.Add("\x0b\x01\x00" + strings.Repeat("\x0a\x01", 100))
	f.Fuzz(func(t *testing.T, data string) {
		values, err := property.Decode(data)
		if err != nil {
			return
		}
		if again, err := property.Decode(property.Encode(values)); err != nil || !reflect.DeepEqual(again, values) {
			t.Errorf("%v: %v became %v", err, values, again)
		}
		_ = property.UnmarshalLenient(values, new(creature))
	})
}
