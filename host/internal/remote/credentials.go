package remote

// Credentials returns the host's URL and the token, for a connection of another kind.
func (c *Client) Credentials() (address, token string) { return c.base, c.token }
