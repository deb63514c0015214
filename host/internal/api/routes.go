package api

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

// handler returns what to send as JSON, or nil for no content.
type handler func(*call) (any, error)

// routes is every route of the API, by method and path.
func routes() map[string]handler {
	all := worldRoutes()
	for _, area := range []map[string]handler{profileRoutes(), recordingRoutes(), accountRoutes(), gridRoutes(), shapeRoutes(), uploadRoutes()} {
		maps.Copy(all, area)
	}
	return all
}

func worldRoutes() map[string]handler {
	return map[string]handler{
		"GET /openapi.json": func(*call) (any, error) { return json.RawMessage(openAPI()), nil },

		"GET /templates":           listTemplates,
		"GET /templates/{name}":    getTemplate,
		"PUT /templates/{name}":    putTemplate,
		"DELETE /templates/{name}": deleteTemplate,

		"GET /regions":                listRegions,
		"POST /regions":               createRegion(false),
		"GET /instances":              listInstances,
		"POST /instances":             createRegion(true),
		"GET /regions/{name}":         getRegion,
		"DELETE /regions/{name}":      deleteRegion,
		"POST /regions/{name}/load":   loadRegion,
		"POST /regions/{name}/unload": unloadRegion,
		"GET /regions/{name}/map":     getMap,

		"GET /regions/{name}/settings":           getSettings,
		"PATCH /regions/{name}/settings":         patchSettings,
		"GET /regions/{name}/parcels":            listParcels,
		"POST /regions/{name}/parcels":           createParcel,
		"PATCH /regions/{name}/parcels/{parcel}": patchParcel,
		"GET /regions/{name}/ground":             getGround,
		"PUT /regions/{name}/ground":             putGround,

		"GET /regions/{name}/data/{namespace}":             listData,
		"GET /regions/{name}/data/{namespace}/{key...}":    getData,
		"PUT /regions/{name}/data/{namespace}/{key...}":    putData,
		"DELETE /regions/{name}/data/{namespace}/{key...}": deleteData,

		"GET /regions/{name}/objects":    listObjects,
		"POST /regions/{name}/objects":   generateObject,
		"PATCH /regions/{name}/objects":  setSelection,
		"DELETE /regions/{name}/objects": deleteSelection,
		"POST /regions/{name}/freeze":    freezeSelection,
		"GET /regions/{name}/search":     search,
		"GET /regions/{name}/accessors":  listAccessors,
		"POST /regions/{name}/ray":       castRay,
		"POST /regions/{name}/sweep":     sweep,
		"POST /regions/{name}/overlap":   overlap,

		"GET /objects/{id}":           getObject,
		"PATCH /objects/{id}":         patchObject,
		"DELETE /objects/{id}":        deleteObject,
		"GET /objects/{id}/dump":      dumpObject,
		"POST /objects/{id}/spawn":    verb(hosting.Loading, region.Object.Spawn),
		"POST /objects/{id}/despawn":  verb(0, despawn),
		"POST /objects/{id}/save":     verb(0, region.Object.Save),
		"POST /objects/{id}/unload":   verb(0, region.Object.Unload),
		"POST /objects/{id}/load":     verb(hosting.Loading, region.Object.Load),
		"POST /objects/{id}/link":     link,
		"POST /objects/{id}/unlink":   unlink,
		"POST /objects/{id}/messages": sendMessage,
		"POST /objects/{id}/move":     moveObject,
		"POST /objects/{id}/restore":  restoreObject,
		"POST /objects/{id}/move-to":  moveTo,
		"POST /objects/{id}/push":     push,

		"GET /objects/{id}/properties":                      getProperties,
		"PATCH /objects/{id}/properties":                    setProperties,
		"GET /objects/{id}/properties/{namespace}/{key...}": getProperty,
		"PUT /objects/{id}/properties/{namespace}/{key...}": setProperty,

		"GET /objects/{id}/relationships":                   listRelationships,
		"PUT /objects/{id}/relationships/{kind}/{other}":    changeRelationship(region.Object.Relate),
		"DELETE /objects/{id}/relationships/{kind}/{other}": changeRelationship(region.Object.Unrelate),

		"GET /subscribe": subscribe,
		"POST /import":   importArchive,
		"POST /export":   exportArchive,
	}
}

func (s *Server) api() http.HandlerFunc {
	mux := http.NewServeMux()
	for pattern, handle := range routes() {
		parameters := queryParameters()[strings.ReplaceAll(pattern, "...}", "}")]
		handle = anywhere(pattern, handle)
		public, forMembers := slices.Contains(publicRoutes, pattern), slices.Contains(memberRoutes, pattern)
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			c := &call{Request: r, caller: callerOf(r), server: s, serving: s.serving.Load(), writer: w, query: r.URL.Query(), status: http.StatusOK}
			if !c.caller.isAdmin() && !public && (!forMembers || !c.caller.Role.AtLeast(account.Visitor)) {
				s.fail(w, errAdminsOnly)
				return
			} else if err := c.only(parameters...); err != nil {
				s.fail(w, err)
				return
			}
			switch result, err := handle(c); {
			case c.answered:
			case err != nil:
				s.fail(w, err)
			case result == nil:
				w.WriteHeader(http.StatusNoContent)
			default:
				s.send(w, c.status, result)
			}
		})
	}
	// The mux's own refusals are not JSON.
	return func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern != "" {
			mux.ServeHTTP(w, r)
			return
		}
		for _, method := range []string{"GET", "POST", "PUT", "PATCH", "DELETE"} {
			if _, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "" {
				w.Header().Add("Allow", method)
			}
		}
		if allowed := w.Header().Values("Allow"); len(allowed) > 0 {
			s.fail(w, refuse(http.StatusMethodNotAllowed, "this route takes %s", strings.Join(allowed, ", ")))
		} else {
			s.fail(w, refuse(http.StatusNotFound, "there is no such route: see %s/openapi.json", Prefix))
		}
	}
}
