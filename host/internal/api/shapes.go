package api

func shapeRoutes() map[string]handler { return nil }

// memberShapeRoutes is those that builders and visitors may use.
var memberShapeRoutes []string
