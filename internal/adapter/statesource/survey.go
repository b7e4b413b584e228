package statesource

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
)

// Survey is what the configured sources in S3 and HCP Terraform hold.
type Survey struct {
	// Sources are the states that were found, in order of location.
	Sources []tenure.Source
	// Faults says, by source, why it could not be listed or gave no state.
	Faults map[string]error

	all      patterns
	failed   patterns
	modified map[string]time.Time // by location; zero where a listing does not say
}

// Survey lists every configured source. Unlike Find, it reads no code and goes on past a source that fails.
func (l Loader) Survey(ctx context.Context, cfg *config.Config) *Survey {
	s := &Survey{Faults: map[string]error{}, all: configured(cfg), modified: map[string]time.Time{}}
	listings := map[string]map[string]time.Time{}
	for _, p := range s.all {
		s.Faults[p.text] = fmt.Errorf("no state matches %s", p.text)
		var failure error
		for _, place := range p.places() {
			if listings[place] == nil {
				var err error
				listings[place], err = l.times(ctx, place)
				failure = errors.Join(failure, err)
			}
			for location, modified := range listings[place] {
				if _, ok := p.match(location); ok {
					s.modified[location] = modified
					delete(s.Faults, p.text)
				}
			}
		}
		if failure != nil {
			s.Faults[p.text], s.failed = failure, append(s.failed, p)
		}
	}
	for location := range s.modified {
		source, _ := s.all.at(cfg, location)
		s.Sources = append(s.Sources, source)
	}
	slices.SortFunc(s.Sources, func(a, b tenure.Source) int { return strings.Compare(a.Location, b.Location) })
	return s
}

// Reachable lists the configured states that can be found, local ones too, and tells Warn of each entry that gives none.
func (l Loader) Reachable(ctx context.Context, cfg *config.Config) []tenure.Source {
	survey := l.Survey(ctx, cfg)
	sources := survey.Sources
	for _, p := range survey.all {
		fault := survey.Faults[p.text]
		if !config.IsURL(p.text) {
			files, err := finder{files: l.Files}.list(ctx, p)
			for _, file := range files {
				source, _ := survey.all.at(cfg, file.Name)
				sources = append(sources, source)
			}
			fault = err
		}
		if fault != nil && l.Warn != nil {
			l.Warn(fault.Error())
		}
	}
	return sources
}

// places are what must be listed to find a pattern's states: S3 prefixes, or else its glob.
func (p *pattern) places() []string {
	if bucket, _, ok := splitS3(p.text); ok {
		return []string{p.literals[0], s3Scheme + bucket + "/" + workspacePrefix}
	}
	return []string{p.glob()}
}

func (l Loader) times(ctx context.Context, place string) (map[string]time.Time, error) {
	times := map[string]time.Time{}
	bucket, prefix, ok := splitS3(place)
	if !ok {
		if !strings.HasPrefix(place, hcpScheme) || l.HCP == nil {
			return nil, fmt.Errorf("%s cannot be polled: only s3:// can, and tfc:// with a token", place)
		}
		locations, err := l.HCP.Glob(ctx, place)
		if err != nil {
			return nil, err
		}
		for _, location := range locations {
			times[location] = time.Time{}
		}
		return times, nil
	}
	client, err := l.Files.S3(ctx)
	if err != nil {
		return nil, err
	}
	for pages := s3.NewListObjectsV2Paginator(client, &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("list %s: %w", place, err)
		}
		for _, object := range page.Contents {
			times[s3Scheme+bucket+"/"+aws.ToString(object.Key)] = aws.ToTime(object.LastModified)
		}
	}
	return times, nil
}

// Modified says when a surveyed state was last written. For HCP Terraform it has to ask.
func (l Loader) Modified(ctx context.Context, s *Survey, location string) (time.Time, error) {
	if modified := s.modified[location]; !modified.IsZero() {
		return modified, nil
	}
	body, modified, err := l.open(ctx, location, "")
	if err != nil {
		return time.Time{}, err
	}
	return modified, body.Close()
}

// Gone reports that a location is no longer configured, or certainly holds no state. A workspace that
// is not listed may only be hidden from the token, and a local file is beyond a survey: neither is gone.
func (s *Survey) Gone(location string) bool {
	matches := func(p *pattern) bool {
		_, ok := p.match(location)
		return ok
	}
	if _, found := s.modified[location]; found || !config.IsURL(location) || slices.ContainsFunc(s.failed, matches) {
		return false
	}
	return strings.HasPrefix(location, s3Scheme) || !slices.ContainsFunc(s.all, matches)
}
