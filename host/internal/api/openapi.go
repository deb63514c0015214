package api

import (
	"embed"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"sync"
)

//go:embed openapi/*.json
var openAPIParts embed.FS

// openAPI is the document that the API serves, joined from one file for each area.
var openAPI = sync.OnceValue(func() []byte {
	whole := object{}
	parts, _ := openAPIParts.ReadDir("openapi")
	for _, entry := range parts {
		var part object
		text, _ := openAPIParts.ReadFile("openapi/" + entry.Name())
		if err := json.Unmarshal(text, &part); err != nil {
			panic(fmt.Sprintf("api: %s: %v", entry.Name(), err))
		}
		join(whole, part, 3)
	}
	text, _ := json.Marshal(whole) // it came from JSON
	return text
})

// join merges objects down to a depth, below which a name may be defined only once.
func join(whole, part object, depth int) {
	for key, value := range part {
		have, isObject := whole[key].(object)
		if more, isMore := value.(object); isObject && isMore && depth > 1 {
			join(have, more, depth-1)
		} else if whole[key] == nil {
			whole[key] = value
		} else {
			panic(fmt.Sprintf("api: %q is described twice", key))
		}
	}
}

// queryParameters is the names that the document gives each route, which are all that it takes.
var queryParameters = sync.OnceValue(func() map[string][]string {
	var document struct {
		Paths map[string]map[string]json.RawMessage
	}
	_ = json.Unmarshal(openAPI(), &document) // a test checks the file
	names := map[string][]string{}
	for route, item := range document.Paths {
		for method, text := range item {
			var operation struct {
				Parameters []struct {
					Ref string `json:"$ref"`
				}
			}
			_ = json.Unmarshal(text, &operation) // the path's own parameters are no operation
			for _, parameter := range operation.Parameters {
				pattern := strings.ToUpper(method) + " " + route
				names[pattern] = append(names[pattern], path.Base(parameter.Ref))
			}
		}
	}
	return names
})
