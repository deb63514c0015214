package region

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/heartland-sim/heartland/formats/property"
)

// Catalog holds what the regions of a host share: namespaces, behaviours, types and
// templates. It is safe for concurrent use. Add namespaces and behaviours before making a
// region; templates and types may come at any time.
type Catalog struct {
	mutex sync.Mutex
	// current is replaced, never changed, so a heartbeat reads it without waiting.
	current atomic.Pointer[definitions]
}

// Definition is a *[Namespace], a *[Behaviour], a [Type], a [MapNamespace] or a [Template].
type Definition interface {
	define(*definitions) error
}

type definitions struct {
	namespaces map[string]namespace
	behaviours map[string]*behaviourSpec
	types      map[string]Type
	templates  map[string]Template
}

var validName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`)

func checkName(kind, name string) error {
	if !validName.MatchString(name) {
		return property.Errorf("", "%.80q cannot name a %s: use a letter and then up to 63 letters, digits, _ or -", name, kind)
	}
	return nil
}

func defineOnce[T any](all map[string]T, kind, name string, value T) error {
	if _, taken := all[name]; taken {
		return failure(ErrConflict, "the %s %q is defined twice", kind, name)
	}
	all[name] = value
	return checkName(kind, name)
}

// NewCatalog returns a catalog of the built-in definitions.
func NewCatalog() *Catalog {
	c := &Catalog{}
	c.current.Store(&definitions{
		namespaces: map[string]namespace{
			worldName: worldNamespace{}, physicsName: physicsNamespace{}, avatarName: avatarNamespace{}, pathName: pathNamespace{},
			inventoryName: inventoryNamespace{}, behavioursName: behavioursNamespace{},
		},
		behaviours: map[string]*behaviourSpec{}, types: map[string]Type{}, templates: map[string]Template{},
	})
	if err := c.Add(builtIn()...); err != nil {
		panic(err)
	}
	return c
}

// Add adds definitions, given in any order, all or none. A template or a type replaces
// one of the same name, which does not change the objects made from it.
func (c *Catalog) Add(added ...Definition) error {
	return c.change(func(next *definitions) error {
		for _, definition := range added {
			if err := definition.define(next); err != nil {
				return err
			}
		}
		for _, name := range slices.Sorted(maps.Keys(next.namespaces)) {
			if _, err := next.rank(name, 0); err != nil {
				return err
			}
		}
		var faults []*TemplateError
		for _, definition := range added {
			var fault *TemplateError
			if template, ok := definition.(Template); ok && errors.As(next.checkTemplate(template.Name), &fault) {
				faults = append(faults, fault)
			}
		}
		if len(faults) == 0 {
			return nil
		}
		// A template that uses a wrong one fails too, with a longer path to the same mistake.
		return slices.MinFunc(faults, func(a, b *TemplateError) int { return cmp.Compare(len(a.Err.Error()), len(b.Err.Error())) })
	})
}

// RemoveTemplate removes a template, unless another needs it.
func (c *Catalog) RemoveTemplate(name string) error {
	return c.change(func(next *definitions) error {
		if _, known := next.templates[name]; !known {
			return failure(ErrNotFound, "there is no template %q", name)
		}
		delete(next.templates, name)
		for _, other := range slices.Sorted(maps.Keys(next.templates)) {
			if next.checkTemplate(other) != nil {
				return failure(ErrConflict, "the template %q needs %q", other, name)
			}
		}
		return nil
	})
}

// Clone returns a catalog with the same definitions, on which a change can be tried.
func (c *Catalog) Clone() *Catalog {
	clone := &Catalog{}
	clone.current.Store(c.current.Load())
	return clone
}

func (c *Catalog) change(edit func(*definitions) error) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := c.current.Load()
	next := &definitions{maps.Clone(now.namespaces), maps.Clone(now.behaviours), maps.Clone(now.types), maps.Clone(now.templates)}
	if err := edit(next); err != nil {
		return err
	}
	c.current.Store(next)
	return nil
}

// Template returns a template, whose values must not be changed.
func (c *Catalog) Template(name string) (Template, bool) {
	template, known := c.current.Load().templates[name]
	return template, known
}

// Templates returns every template in order of name.
func (c *Catalog) Templates() []Template {
	return slices.SortedFunc(maps.Values(c.current.Load().templates), func(a, b Template) int { return cmp.Compare(a.Name, b.Name) })
}

// rank orders namespaces: each after those it needs, the built-in ones first, behaviours last.
func (d *definitions) rank(name string, depth int) (int, error) {
	first := [...]string{worldName, physicsName, avatarName, pathName, inventoryName}
	if fixed := slices.Index(first[:], name); fixed >= 0 {
		return fixed, nil
	} else if name == behavioursName {
		return math.MaxInt32, nil
	}
	rank := len(first)
	if d.namespaces[name] == nil {
		return rank, nil
	}
	for _, needed := range d.namespaces[name].needs() {
		if needed == behavioursName {
			return 0, fmt.Errorf("the namespace %q cannot need %q, which comes after all others", name, needed)
		}
		if d.namespaces[needed] == nil || depth > len(d.namespaces) {
			return 0, fmt.Errorf("the namespace %q needs %q, which is not defined or needs it in turn", name, needed)
		}
		before, err := d.rank(needed, depth+1)
		if err != nil {
			return 0, err
		}
		rank = max(rank, before+1)
	}
	return rank, nil
}

func (d *definitions) compare(a, b string) int {
	rankA, _ := d.rank(a, 0) // Add has refused what could fail
	rankB, _ := d.rank(b, 0)
	return cmp.Or(cmp.Compare(rankA, rankB), cmp.Compare(a, b))
}

func choices[T any](all map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(all)), ", ")
}
