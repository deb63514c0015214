// Package remote calls a running host's API for the command line.
package remote

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/api"
)

// noRedirect keeps the token and the write from going somewhere that the user did not name.
func noRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// Client is one host and its token.
type Client struct {
	base, token string
	http        *http.Client
}

// New takes a host's URL, in which http:// may be left out.
func New(address, token string) (*Client, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, fmt.Errorf("%q is not a host's URL, such as http://127.0.0.1:9000", address)
	}
	return &Client{parsed.Scheme + "://" + parsed.Host + strings.TrimSuffix(strings.TrimSuffix(parsed.EscapedPath(), "/"), api.Prefix), token, &http.Client{CheckRedirect: noRedirect}}, nil
}

// Trust accepts only the certificates that some authorities have signed.
func (c *Client) Trust(authorities *x509.CertPool) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{RootCAs: authorities}
	c.http.Transport = transport
}

// HTTP is for calls to the host that are not the API's.
func (c *Client) HTTP() *http.Client { return c.http }

// Path joins segments, which may be any text, and adds a query.
func Path(query url.Values, segments ...string) (path string) {
	for _, segment := range segments {
		path += "/" + url.PathEscape(segment)
	}
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	return path
}

// Send makes a request, and turns a failure's body into an error. The caller closes the response's body.
func (c *Client) Send(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+api.Prefix+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(request)
	if errors.As(err, new(x509.UnknownAuthorityError)) {
		return nil, fmt.Errorf("the certificate of %s is signed by an unknown authority: give that one's certificate with --ca-file", c.base)
	} else if failed := new(url.Error); errors.As(err, &failed) {
		return nil, fmt.Errorf("the request to %s failed: %w", c.base, failed.Err)
	} else if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	var failure api.ErrorBody
	if Decode(response, &failure) != nil || failure.Error == "" {
		return nil, fmt.Errorf("%s answered %s, and is perhaps not a Heartland host, or wants https://", c.base, response.Status)
	} else if response.StatusCode == http.StatusUnauthorized {
		return nil, fmt.Errorf("%s refused the token: give its admin.token, or a user's that has not ended, with --token-file", c.base)
	}
	return nil, Refusal{response.StatusCode, failure.Error}
}

// Refusal is a host's answer to a request that failed.
type Refusal struct {
	Status  int
	Message string
}

func (r Refusal) Error() string { return r.Message }

// Decode reads a response's JSON, if it has any, and closes its body.
func Decode(response *http.Response, into any) (err error) {
	if into != nil && response.StatusCode != http.StatusNoContent {
		decoder := json.NewDecoder(response.Body)
		decoder.UseNumber()
		err = decoder.Decode(into)
	}
	return errors.Join(err, response.Body.Close())
}

// Encode gives a value the JSON form that the API reads.
func Encode(value any) ([]byte, error) {
	plain, err := property.Marshal(value)
	if err != nil {
		return nil, err
	}
	return json.Marshal(plain)
}

// Call sends a value, unless it is nil, and reads the answer into another.
func (c *Client) Call(ctx context.Context, method, path string, body, into any) (err error) {
	var text []byte
	if body != nil {
		if text, err = Encode(body); err != nil {
			return err
		}
	}
	response, err := c.Send(ctx, method, path, bytes.NewReader(text)) //nolint:bodyclose // Decode does
	if err != nil {
		return err
	}
	return Decode(response, into)
}
