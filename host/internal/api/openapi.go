package api

import (
	_ "embed"
	"encoding/json"
	"path"
	"strings"
	"sync"
)

//go:embed openapi.json
var openAPI []byte

// queryParameters is the names that openapi.json gives each route, which are all that it takes.
var queryParameters = sync.OnceValue(func() map[string][]string {
	var document struct {
		Paths map[string]map[string]json.RawMessage
	}
	_ = json.Unmarshal(openAPI, &document) // a test checks the file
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
