package hcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/go-tfe"
)

// OpenVersion streams a workspace's state, and gives the time at which that version was made.
// The version is an id such as sv-g4rqST72reoHMM5a, or empty for the current one.
func (c *Client) OpenVersion(ctx context.Context, location, version string) (io.ReadCloser, time.Time, error) {
	body, created, err := c.open(ctx, location, version)
	if err != nil {
		return nil, time.Time{}, fmt.Errorf("open %s: %w", location, err)
	}
	return body, created, nil
}

func (c *Client) open(ctx context.Context, location, version string) (io.ReadCloser, time.Time, error) {
	api, err := c.connect()
	if err != nil {
		return nil, time.Time{}, err
	}
	v, err := stateVersion(ctx, api, location, version)
	if err != nil {
		return nil, time.Time{}, err
	}
	if v.DownloadURL == "" {
		return nil, time.Time{}, fmt.Errorf("version %s cannot be downloaded: it is still being uploaded, is encrypted with your own key, or the token may not read it", v.ID)
	}
	r, w := io.Pipe() // closing r ends the download
	start := func() {
		go func() { w.CloseWithError(download(ctx, api, v.DownloadURL, w)) }()
	}
	return lazyBody{r, sync.OnceFunc(start)}, v.CreatedAt, nil
}

// A lazyBody starts its download when it is first read. A poll wants only the version's time.
type lazyBody struct {
	io.ReadCloser
	start func()
}

func (b lazyBody) Read(p []byte) (int, error) {
	b.start()
	return b.ReadCloser.Read(p)
}

func stateVersion(ctx context.Context, api *tfe.Client, location, version string) (*tfe.StateVersion, error) {
	if version != "" {
		v, err := api.StateVersions.Read(ctx, version)
		return v, explain(err, "no such version, or the token may not read state versions")
	}
	w, err := workspace(ctx, api, location)
	if err != nil {
		return nil, err
	}
	v, err := api.StateVersions.ReadCurrent(ctx, w.ID)
	return v, explain(err, `the token may not read its state: give it the workspace's "read state versions" permission`)
}

// download passes on no error that could quote the address, or one that it redirects to:
// whoever has either can read the state.
func download(ctx context.Context, api *tfe.Client, address string, w io.Writer) error {
	var status int
	request, err := api.NewRequest(http.MethodGet, address, nil)
	if err == nil {
		request.Header.Set("Accept", "application/json")
		err = request.Do(tfe.ContextWithResponseHeaderHook(ctx, func(code int, _ http.Header) { status = code }), w)
	}
	network, unreachable := errors.AsType[*net.OpError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case status >= http.StatusBadRequest:
		return fmt.Errorf("the download was refused: HTTP %d %s", status, http.StatusText(status))
	case unreachable:
		return fmt.Errorf("the download failed: %w", network.Err)
	}
	return errors.New("the download broke off, or could not start")
}
