// Package github polls GitHub's API for merged pull requests: through GraphQL
// with credentials, and through the REST list without.
package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gogithub "github.com/google/go-github/v60/github"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/sources/github/payload"
)

const (
	// patience is how long one request is retried. Waiting out a rate limit does not count.
	patience       = 2 * time.Minute
	requestTimeout = time.Minute
	// maxResponseBytes holds a page of the longest descriptions that GitHub allows.
	maxResponseBytes = 64 << 20
)

// Config says where GitHub is and who calls it. With neither Token nor App, calls are anonymous.
type Config struct {
	// URL is that of github.com or of an Enterprise Server, with or without /api/v3.
	URL   string
	Token string
	App   App
}

// App is an installation of a GitHub App.
type App struct {
	ID, Installation int64
	// Key is the private key in PEM form.
	Key []byte
}

// Client is shared by all sources of a process, because they share one quota.
type Client struct {
	rest, graphQL *url.URL
	http          *http.Client
	anonymous     bool
	// turn admits one request at a time, as GitHub asks. Its holder also waits
	// out a limit on behalf of everyone.
	turn chan struct{}
	// answered is set, by the holder of the turn, once the server has answered anything.
	answered bool
}

// NewClient checks the configuration. It makes no request.
func NewClient(config Config) (*Client, error) {
	rest, graphQL, err := endpoints(config.URL)
	if err != nil {
		return nil, err
	}
	c := &Client{rest: rest, graphQL: graphQL, anonymous: config.Token == "" && config.App.ID == 0, turn: make(chan struct{}, 1)}
	if address, _ := netip.ParseAddr(rest.Hostname()); rest.Scheme == "http" && !c.anonymous && !address.IsLoopback() && rest.Hostname() != "localhost" {
		return nil, fmt.Errorf("credentials would reach %s unencrypted; use https", rest.Host)
	}
	var transport http.RoundTripper = oneHost{rest, config.Token}
	if config.App.ID != 0 {
		app, err := ghinstallation.New(oneHost{origin: rest}, config.App.ID, config.App.Installation, config.App.Key)
		if err != nil {
			return nil, fmt.Errorf("the GitHub App's key: %w", err)
		}
		app.BaseURL, transport = rest.String(), app
	}
	c.http = &http.Client{Transport: transport, Timeout: requestTimeout}
	return c, nil
}

func endpoints(typed string) (rest, graphQL *url.URL, err error) {
	if !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	root, err := url.Parse(typed)
	if err != nil || root.Host == "" || root.User != nil || root.RawQuery != "" || (root.Scheme != "https" && root.Scheme != "http") {
		return nil, nil, errors.New("GitHub's URL must look like https://github.example.com, with no user or password")
	}
	root.Host = strings.TrimPrefix(strings.ToLower(root.Host), "www.")
	if root.Host == "github.com" || (strings.HasSuffix(root.Host, ".ghe.com") && !strings.HasPrefix(root.Host, "api.")) {
		root.Host = "api." + root.Host
	}
	if root.Host == "api.github.com" || strings.HasSuffix(root.Host, ".ghe.com") {
		root.Path = "/"
		return root, root.JoinPath("graphql"), nil
	}
	prefix, _, _ := strings.Cut(root.Path+"/", "/api/")
	root.Path = prefix + "/"
	return root.JoinPath("api/v3/"), root.JoinPath("api/graphql"), nil
}

var errOtherHost = errors.New("refused to follow a redirect to another host")

// oneHost is under every request, redirected or not, so credentials reach no other host.
type oneHost struct {
	origin *url.URL
	token  string
}

func (h oneHost) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != h.origin.Scheme || !strings.EqualFold(request.URL.Host, h.origin.Host) {
		return nil, errOtherHost
	}
	if h.token != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+h.token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

// reply is an answer of GitHub.
type reply struct {
	status int
	header http.Header
	body   []byte
	// more is set if the REST list has a next page.
	more bool
}

// now is GitHub's clock, which is the one that update times and resets are on.
func (r reply) now() time.Time {
	if date, err := http.ParseTime(r.header.Get("Date")); err == nil {
		return date
	}
	return time.Now()
}

// get makes a REST request, conditional if there is an etag. After a 304 it leaves into alone.
func (c *Client) get(ctx context.Context, path, etag string, into any) (reply, error) {
	var answer reply
	err := c.call(ctx, func() (err error) {
		answer, err = c.tryGet(ctx, path, etag, into)
		return err
	})
	return answer, err
}

// tryGet is one attempt of get. Its caller holds the turn.
func (c *Client) tryGet(ctx context.Context, path, etag string, into any) (reply, error) {
	answer, err := c.send(ctx, http.MethodGet, path, etag, nil)
	if err != nil || answer.status == http.StatusNotModified {
		return answer, err
	}
	return answer, pipeline.Transient(payload.Decode(answer.body, into))
}

// send makes one request and sorts its failure: a limit, transient, or for good.
func (c *Client) send(ctx context.Context, method, path, etag string, body any) (reply, error) {
	// A go-github client remembers a limit and refuses by itself for up to an
	// hour, even a secondary one. A new client leaves that decision to limitOf.
	api := gogithub.NewClient(c.http)
	api.BaseURL, api.UserAgent = c.rest, "mergehouse"
	request, err := api.NewRequest(method, path, body)
	if err != nil {
		return reply{}, err
	}
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	response, err := api.BareDo(ctx, request)
	if response == nil {
		return reply{}, c.unanswered(err)
	}
	c.answered = true
	defer response.Body.Close()
	answer := reply{status: response.StatusCode, header: response.Header, more: response.NextPage != 0}
	if err != nil && answer.status != http.StatusNotModified {
		return answer, c.refused(answer, err)
	}
	if answer.body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponseBytes)); err != nil {
		return answer, pipeline.Transient(fmt.Errorf("%w: %w", errTooSlow, err))
	}
	return answer, nil
}
