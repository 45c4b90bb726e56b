package parser

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Config adds a project's own conventions to the built-in ones. Letter case
// matters only in TrackerPatterns.
type Config struct {
	// Bots are logins, names or e-mail addresses.
	Bots []string `yaml:"bots"`
	// NoteHeadings are the headings under which authors write release notes.
	NoteHeadings []string `yaml:"note_headings"`
	// TrackerPatterns are regular expressions. Each match is a tracker key.
	TrackerPatterns []string `yaml:"tracker_patterns"`
	// Companies maps an e-mail domain, with its subdomains, to a company.
	Companies map[string]string `yaml:"companies"`
}

// rules is a Config ready for use.
type rules struct {
	bots         map[string]bool
	noteHeadings []string
	trackers     []*regexp.Regexp
	companies    map[string]string
}

func (c Config) compile() (rules, error) {
	r := rules{bots: map[string]bool{}, companies: map[string]string{}}
	for _, bot := range c.Bots {
		if bot = configName(bot); bot == "" {
			return r, errors.New("bots: an entry is empty")
		}
		r.bots[bot] = true
	}
	for _, heading := range c.NoteHeadings {
		if heading = headingName(strings.TrimLeft(heading, "# ")); heading == "" {
			return r, errors.New("note_headings: an entry is empty")
		}
		r.noteHeadings = append(r.noteHeadings, heading)
	}
	for _, pattern := range c.TrackerPatterns {
		tracker, err := regexp.Compile(pattern)
		if err != nil {
			return r, fmt.Errorf("tracker_patterns: %w", err)
		}
		if tracker.MatchString("") {
			return r, fmt.Errorf("tracker_patterns: %q matches empty text", pattern)
		}
		r.trackers = append(r.trackers, tracker)
	}
	for typed, company := range c.Companies {
		domain := configName(typed)
		if domain == "" || strings.ContainsAny(domain, "@/* ") {
			return r, fmt.Errorf("companies: %q is not a domain such as example.com", typed)
		}
		if other, taken := r.companies[domain]; taken && other != company {
			return r, fmt.Errorf("companies: %q has two companies", domain)
		}
		r.companies[domain] = company
	}
	return r, nil
}

func configName(typed string) string {
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(typed), "@"))
}
