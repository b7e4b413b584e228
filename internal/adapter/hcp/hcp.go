// Package hcp reads states and runs from HCP Terraform and Terraform Enterprise.
package hcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"

	"github.com/hashicorp/go-tfe"

	"github.com/driftledger/driftledger/internal/base/input"
)

const (
	scheme   = "tfc://"
	pageSize = 100 // the most that the API allows
)

// ErrNoState means that a workspace exists, but nothing has been applied in it.
var ErrNoState = errors.New("the workspace has no state yet")

// Client reaches one host. It is safe for concurrent use, and should be shared: it keeps to the host's
// rate limit, and waits when told to.
type Client struct {
	getenv func(string) string

	mu  sync.Mutex
	api *tfe.Client
}

// New returns a client that connects when first used, to TFE_ADDRESS or else to HCP Terraform,
// with TFE_TOKEN or else Terraform's TF_TOKEN_ variable for that host.
func New(getenv func(string) string) *Client { return &Client{getenv: getenv} }

func (c *Client) connect() (*tfe.Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.api != nil {
		return c.api, nil
	}
	address := cmp.Or(strings.TrimSpace(c.getenv("TFE_ADDRESS")), tfe.DefaultAddress)
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	host, err := url.Parse(address)
	if err != nil || host.Hostname() == "" {
		return nil, errors.New("TFE_ADDRESS is not an address such as https://tfe.example.com")
	}
	hyphenated := "TF_TOKEN_" + strings.ReplaceAll(strings.ToLower(host.Hostname()), ".", "_")
	variable := strings.ReplaceAll(hyphenated, "-", "__")
	token := strings.TrimSpace(cmp.Or(c.getenv("TFE_TOKEN"), c.getenv(variable), c.getenv(hyphenated)))
	if token == "" {
		return nil, fmt.Errorf("no API token: set TFE_TOKEN or %s", variable)
	}
	c.api, err = tfe.NewClient(&tfe.Config{Address: address, Token: token, HTTPClient: httpClient()})
	if err != nil {
		return nil, fmt.Errorf("reach %s: %w", host.Host, err)
	}
	return c.api, nil
}

// Glob lists the tfc://org/workspace locations that match a pattern, in which * matches any characters.
// A glob passes over workspaces with no state. To name one outright is ErrNoState.
func (c *Client) Glob(ctx context.Context, pattern string) ([]string, error) {
	locations, err := c.glob(ctx, pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	return locations, nil
}

func (c *Client) glob(ctx context.Context, pattern string) ([]string, error) {
	api, err := c.connect()
	if err != nil {
		return nil, err
	}
	if !strings.Contains(pattern, "*") {
		_, err := workspace(ctx, api, pattern)
		return []string{pattern}, err
	}
	org, _, _ := strings.Cut(strings.TrimPrefix(pattern, scheme), "/")
	orgs, err := organizations(ctx, api, org)
	if err != nil {
		return nil, err
	}
	var locations []string
	for _, org := range orgs {
		for page := 1; page > 0; {
			list, err := api.Workspaces.List(ctx, org, &tfe.WorkspaceListOptions{ListOptions: tfe.ListOptions{PageNumber: page, PageSize: pageSize}})
			if err != nil {
				return nil, explain(err, "no such organization, or the token may not see it")
			}
			for _, w := range list.Items {
				if location := scheme + org + "/" + w.Name; w.CurrentStateVersion != nil && input.Match(pattern, location) {
					locations = append(locations, location)
				}
			}
			page = after(page, list.Pagination)
		}
	}
	return locations, nil
}

func organizations(ctx context.Context, api *tfe.Client, pattern string) ([]string, error) {
	if !strings.Contains(pattern, "*") {
		return []string{pattern}, nil
	}
	var names []string
	for page := 1; page > 0; {
		list, err := api.Organizations.List(ctx, &tfe.OrganizationListOptions{ListOptions: tfe.ListOptions{PageNumber: page, PageSize: pageSize}})
		if err != nil {
			return nil, explain(err, "the token may not list organizations: name one")
		}
		for _, org := range list.Items {
			if input.Match(pattern, org.Name) {
				names = append(names, org.Name)
			}
		}
		page = after(page, list.Pagination)
	}
	return names, nil
}

// after gives the next page's number, or 0 at the end.
func after(page int, p *tfe.Pagination) int {
	if p == nil || p.NextPage <= page {
		return 0
	}
	return p.NextPage
}

// workspace reads a workspace that has a state.
func workspace(ctx context.Context, api *tfe.Client, location string) (*tfe.Workspace, error) {
	org, name, _ := strings.Cut(strings.TrimPrefix(location, scheme), "/")
	if org == "" || name == "" || strings.Contains(name, "/") {
		return nil, errors.New("it does not name one workspace: write tfc://org/workspace")
	}
	w, err := api.Workspaces.Read(ctx, org, name)
	if err != nil {
		return nil, explain(err, "no such workspace, or the token may not see it")
	}
	if w.CurrentStateVersion == nil {
		return nil, ErrNoState
	}
	return w, nil
}

// explain words a refusal. The API answers 404 for what is forbidden too, so that never proves a state gone.
func explain(err error, notFound string) error {
	switch {
	case errors.Is(err, tfe.ErrResourceNotFound):
		return errors.New(notFound)
	case errors.Is(err, tfe.ErrUnauthorized):
		return errors.New("the API token was refused: it may have expired, or be for another host than TFE_ADDRESS")
	}
	return err
}
