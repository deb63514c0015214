package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

// call is one request to the API.
type call struct {
	*http.Request
	caller caller
	server *Server
	*serving
	writer http.ResponseWriter
	query  url.Values
	status int
	// loads counts the times that a command has had to wait for objects.
	loads int
	// answered says that the handler has written the response itself.
	answered bool
}

// decode reads the JSON body into what a pointer points to, by the rules of package
// property. An empty body changes nothing.
func (c *call) decode(pointer any) error {
	text, err := c.body()
	if err != nil {
		return err
	}
	return decodeJSON(text, pointer)
}

func (c *call) body() ([]byte, error) {
	text, err := io.ReadAll(http.MaxBytesReader(c.writer, c.Body, maxBodySize))
	if errors.As(err, new(*http.MaxBytesError)) {
		return nil, refuse(http.StatusRequestEntityTooLarge, "the body is larger than %d bytes", maxBodySize)
	} else if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body cannot be read: %w", err)
	}
	return text, nil
}

func decodeJSON(text []byte, pointer any) error {
	if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF"))); len(text) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var document any
	err := decoder.Decode(&document)
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		near := text[max(syntax.Offset-30, 0):min(int(syntax.Offset)+10, len(text))]
		return property.Errorf("", "the JSON is not valid at byte %d, in %q: %v", syntax.Offset, near, err)
	} else if err != nil || decoder.InputOffset() < int64(len(text)) {
		return property.Errorf("", "the JSON is not one whole value")
	}
	if document, err = property.Marshal(document); err != nil {
		return err
	}
	return property.Unmarshal(document, pointer)
}

// valuesOf takes properties as {"world": {"position": …}} or as {"world.position": …}.
func valuesOf(given property.Map) (region.Values, error) {
	values := region.Values{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		namespace, key, dotted := strings.Cut(name, ".")
		keys, isMap := given[name].(property.Map)
		if dotted {
			keys = property.Map{key: given[name]}
		} else if !isMap {
			return nil, property.Errorf(name, "wants a map of keys, not %s", property.Describe(given[name]))
		}
		if values[namespace] == nil {
			values[namespace] = property.Map{}
		}
		maps.Copy(values[namespace], keys)
	}
	return values, nil
}

func (c *call) decodeValues() (region.Values, error) {
	var given property.Map
	if err := c.decode(&given); err != nil {
		return nil, err
	}
	return valuesOf(given)
}

func parseID(field, text string) (uuid.UUID, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return id, property.Errorf(field, "%.80q is not a UUID", text)
	}
	return id, nil
}

// list gives a parameter's values, whether it is repeated or has commas.
func (c *call) list(name string) (values []string) {
	for _, value := range c.query[name] {
		values = append(values, strings.Split(value, ",")...)
	}
	return values
}

func (c *call) ids(name string) (ids []uuid.UUID, err error) {
	for _, text := range c.list(name) {
		id, err := parseID(name, text)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// numbers reads a parameter that is so many finite numbers with commas between.
func (c *call) numbers(name string, count int) (numbers []float32, err error) {
	texts := c.list(name)
	for _, text := range texts {
		if number, err := strconv.ParseFloat(strings.Trim(text, "<> "), 32); err == nil && math.Abs(number) <= 1e7 {
			numbers = append(numbers, float32(number))
		}
	}
	if len(numbers) != count || len(texts) != count {
		return nil, property.Errorf(name, "wants %d numbers from -1e7 to 1e7, with commas between", count)
	}
	return numbers, nil
}

func (c *call) whole(name string, otherwise, lowest, highest int64) (int64, error) {
	if !c.query.Has(name) {
		return otherwise, nil
	}
	number, err := strconv.ParseInt(c.query.Get(name), 10, 64)
	if err != nil || number < lowest || number > highest {
		return 0, property.Errorf(name, "wants a whole number from %d to %d", lowest, highest)
	}
	return number, nil
}

func (c *call) flag(name string, otherwise bool) (bool, error) {
	if !c.query.Has(name) {
		return otherwise, nil
	}
	set, err := strconv.ParseBool(cmp.Or(c.query.Get(name), "true"))
	if err != nil {
		return false, property.Errorf(name, "wants true or false")
	}
	return set, nil
}

// only refuses parameters that a route does not know. A mistyped one would otherwise widen a selection.
func (c *call) only(known ...string) error {
	if _, err := url.ParseQuery(c.URL.RawQuery); err != nil {
		return property.Errorf("", "the query cannot be read: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(c.query)) {
		if len(known) == 0 {
			return property.Errorf(name, "this route takes no parameters")
		} else if !slices.Contains(known, name) {
			return property.Errorf(name, "there is no such parameter: choose from %s", strings.Join(known, ", "))
		}
	}
	return nil
}

const (
	defaultPage = 100
	maxPage     = 1000
)

func (c *call) limit() (int, error) {
	limit, err := c.whole("limit", defaultPage, 1, maxPage)
	return int(limit), err
}

// pageOf returns the page of sorted names that follows the parameter "after", and the cursor of the next.
func (c *call) pageOf(names []string) (page []string, next any, err error) {
	limit, err := c.limit()
	start, found := slices.BinarySearch(names, c.query.Get("after"))
	if found {
		start++
	}
	page = append([]string{}, names[start:min(start+limit, len(names))]...)
	if err == nil && start+limit < len(names) {
		next = page[limit-1]
	}
	return page, next, err
}

// inScene runs a function in the region of the path, and returns its result.
func (c *call) inScene(use hosting.Use, action func(*region.Scene) (any, error)) (result any, err error) {
	if err := c.seesRegion(c.PathValue("name")); err != nil {
		return nil, err
	}
	err = hosting.WithScene(c.Context(), c.host, c.PathValue("name"), use, func(s *region.Scene) (err error) {
		result, err = action(s)
		return err
	})
	return result, err
}

// onObject runs a function on the object of the path, and returns its result.
func (c *call) onObject(use hosting.Use, action func(region.Object) (any, error)) (result any, err error) {
	id, err := parseID("id", c.PathValue("id"))
	if err != nil {
		return nil, err
	}
	err = c.withObject(id, use, func(o region.Object) (err error) {
		result, err = action(o)
		return err
	})
	return result, err
}

// object is a JSON object.
type object = map[string]any

// changing is the use of most writes.
const changing = hosting.Loading | hosting.Writing
