package api

import (
	"bytes"
	"net/http"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
)

func listTemplates(c *call) (any, error) {
	if c.query.Has("format") {
		return nil, c.sendTOML()
	}
	var names []string
	byName := map[string]region.Template{}
	for _, template := range c.host.Catalog().Templates() {
		names, byName[template.Name] = append(names, template.Name), template
	}
	page, next, err := c.pageOf(names)
	templates := []region.Template{}
	for _, name := range page {
		templates = append(templates, byName[name])
	}
	return object{"templates": templates, "next": next}, err
}

func getTemplate(c *call) (any, error) {
	template, known := c.host.Catalog().Template(c.PathValue("name"))
	if !known {
		return nil, refuse(http.StatusNotFound, "there is no template %.80q", c.PathValue("name"))
	} else if c.query.Has("format") {
		return nil, c.sendTOML(template.Name)
	}
	return template, nil
}

func (c *call) sendTOML(names ...string) error {
	if c.query.Get("format") != "toml" {
		return property.Errorf("format", "can only be toml")
	}
	var text bytes.Buffer
	if err := c.host.Catalog().WriteTemplates(&text, names...); err != nil {
		return err
	}
	c.answered = true
	limitWrite(c.writer)
	c.writer.Header().Set("Content-Type", "application/toml")
	_, err := text.WriteTo(c.writer)
	return err
}

func putTemplate(c *call) (any, error) {
	body := struct {
		Name           string
		AllowEmptyName bool
		Values         property.Map
	}{Name: c.PathValue("name")}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if body.Name != c.PathValue("name") {
		return nil, property.Errorf("name", "must be the one in the path")
	}
	values, err := valuesOf(body.Values)
	if err == nil {
		err = c.host.PutTemplate(region.Template{Name: body.Name, AllowEmptyName: body.AllowEmptyName, Values: values})
	}
	if err != nil {
		return nil, err
	}
	return getTemplate(c)
}

func deleteTemplate(c *call) (any, error) { return nil, c.host.DeleteTemplate(c.PathValue("name")) }
