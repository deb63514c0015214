package api

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/permit"
	"github.com/heartland-sim/heartland/region"
)

// memberRoutes is all that builders and visitors may use. To them, what is not theirs does not exist.
var memberRoutes = append([]string{
	"POST /logout",
	"GET /me",
	"GET /regions",
	"GET /regions/{name}/objects",
	"GET /regions/{name}/parcels",
	"PATCH /regions/{name}/parcels/{parcel}",
	"GET /objects/{id}",
	"DELETE /objects/{id}",
	"GET /objects/{id}/properties",
	"PATCH /objects/{id}/properties",
	"GET /objects/{id}/properties/{namespace}/{key...}",
	"PUT /objects/{id}/properties/{namespace}/{key...}",
}, memberShapeRoutes...)

// ownersParcelKeys leaves out those that would take land or give it away.
var ownersParcelKeys = []string{
	"access_list", "auth_buyer_id", "category", "description", "flags", "group_id", "landing_type", "media_id", "media_url",
	"music_url", "name", "other_clean_time", "sale_price", "snapshot_id", "user_location", "user_look_at",
}

// What an owner may put in a parcel.
const maxParcelText, maxAccessList = 1024, 300

func (who caller) person() permit.Person {
	return permit.Person{ID: who.ID, Owners: who.Owners, Groups: who.Groups, Role: who.Role}
}

func (who caller) owns(owner uuid.UUID) bool { return who.isAdmin() || who.person().Owns(owner) }

// sees is false of an unloaded object, whose owner is not known.
func (who caller) sees(o region.Object) bool { return who.isAdmin() || who.owns(permit.Owner(o)) }

// seesRegion keeps instances private, and unloaded.
func (c *call) seesRegion(name string) error {
	if c.caller.isAdmin() {
		return nil
	} else if info, err := c.host.Info(name); err != nil || info.Instance {
		return refuse(http.StatusNotFound, "there is no region %.80q", name)
	}
	return nil
}

// chargeSince counts time on a heartbeat against a caller who is no admin.
func (c *call) chargeSince(began time.Time) {
	if !c.caller.isAdmin() {
		c.Accounts.ChargeWork(c.caller.ID, time.Since(began))
	}
}

// withObject checks the owner in the command that acts, so that it cannot change in between.
func (c *call) withObject(id uuid.UUID, use hosting.Use, action func(region.Object) error) error {
	if c.caller.isAdmin() {
		return c.host.WithObject(c.Context(), id, use, action)
	}
	seen := false
	err := c.host.WithObject(c.Context(), id, use&^hosting.Loading, func(o region.Object) error {
		defer c.chargeSince(time.Now())
		if seen = c.caller.sees(o); !seen {
			return region.ErrNotFound
		}
		return action(o)
	})
	if !seen && (errors.Is(err, region.ErrNotFound) || errors.Is(err, region.ErrGone)) {
		return refuse(http.StatusNotFound, "you have no object %s", id)
	}
	return err
}

func (who caller) maySet(o region.Object, values region.Values) error {
	if who.isAdmin() {
		return nil
	}
	return permit.Set(who.person(), o, values)
}

func (who caller) mayDelete(o region.Object, force bool) error {
	if who.isAdmin() {
		return nil
	} else if force {
		return refuse(http.StatusForbidden, "only an admin may force a deletion")
	}
	return permit.Delete(who.person(), o)
}

func (who caller) mayEditParcel(keys property.Map) error {
	if who.isAdmin() {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		text, _ := keys[key].(string)
		list, _ := keys[key].([]any)
		switch {
		case !slices.Contains(ownersParcelKeys, key):
			return refuse(http.StatusForbidden, "of a parcel you can set %s, but not %.80q", strings.Join(ownersParcelKeys, ", "), key)
		case len(text) > maxParcelText:
			return property.Errorf(key, "may have at most %d bytes", maxParcelText)
		case len(list) > maxAccessList:
			return property.Errorf(key, "may have at most %d entries", maxAccessList)
		}
	}
	return nil
}
