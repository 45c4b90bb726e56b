package notes

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
)

// heading numbers the sections in the order in which they are printed.
type heading int

const (
	actionRequired heading = iota
	security
	deprecations
	apiChanges
	features
	fixes
	performance
	documentation
	reverts
	other
	maintenance
	automated
	unnoted
)

var headings = [...]struct {
	title string
	// kinds are kind/ labels, Conventional Commits types and the emoji that stand for them.
	kinds []string
	// verbs open a sentence, and count only when nothing states the kind.
	verbs []string
}{
	actionRequired: {"Action required", []string{"⚠", ":warning:"}, nil},
	security:       {"Security", []string{"security"}, nil},
	deprecations:   {"Deprecations", []string{"deprecation"}, []string{"deprecate", "deprecated", "deprecates"}},
	apiChanges:     {"API changes", []string{"api-change"}, nil},
	features: {"Features", []string{"feature", "enhancement", "feat", "✨", ":sparkles:"},
		[]string{"add", "added", "adding", "adds", "allow", "allows", "enable", "enables", "expose", "implement", "implements", "introduce", "introduces", "support"}},
	fixes: {"Bug fixes", []string{"bug", "regression", "fix", "🐛", ":bug:"},
		[]string{"fix", "fixed", "fixes", "bug", "bugfix", "avoid", "correct", "prevent", "prevents", "resolve", "resolves"}},
	performance:   {"Performance", []string{"performance", "perf"}, nil},
	documentation: {"Documentation", []string{"documentation", "docs", "📖", ":book:"}, []string{"doc", "docs", "document"}},
	reverts:       {"Reverts", nil, nil},
	other:         {"Other changes", nil, nil},
	maintenance: {"Maintenance", []string{"cleanup", "failing-test", "flake", "build", "chore", "ci", "refactor", "style", "test", "🌱", ":seedling:"},
		[]string{"build", "ci", "test", "tests", "refactor"}},
	automated: {"Automated changes", nil, nil},
	unnoted:   {"Changes without a release note", nil, nil},
}

func (s step) heading(notesAreCustom bool) heading {
	credited, voice := s.credited(), s.voice()
	hasNote := voice.note() == schemas.NoteText
	stated, isStated := statedHeading(slices.Concat(credited.Kinds, s.by.Kinds, []string{credited.Type}), credited.Title)
	switch {
	case s.asksToAct() || isStated && stated == actionRequired:
		return actionRequired
	case !s.adds || credited.IsRevert && !credited.IsReland && parser.SaysUndoing(credited.Title) && !hasNote && !notesAreCustom:
		return reverts
	case !hasNote && notesAreCustom:
		return unnoted
	case !hasNote && credited.IsBot:
		return automated
	case isStated:
		return stated
	case hasNote:
		return guessHeading(voice.Note)
	}
	return guessHeading(withoutBranch(credited.Title))
}

func statedHeading(kinds []string, title string) (heading, bool) {
	for h, section := range headings {
		for _, kind := range section.kinds {
			if isEmoji := kind[0] < 'a' || kind[0] > 'z'; slices.Contains(kinds, kind) || isEmoji && strings.HasPrefix(withoutBranch(title), kind) {
				return heading(h), true
			}
		}
	}
	return other, false
}

// A colon with no space after it opens an emoji's name, as in ":bug:".
var branchPrefix = regexp.MustCompile(`(?i)^\[(?:release|backport|stable|v?\d+\.\d)[^\]]*\](?: *: )? *`)

// withoutBranch drops the "[release-1.2]" that every title on a release branch has.
func withoutBranch(title string) string { return branchPrefix.ReplaceAllString(title, "") }

// opening finds the component, as in "[net] tcp: Fix", and the first word after it.
var opening = regexp.MustCompile(`^[-* ]*(?:\[[^\]]*\] *)*(?:([\w./,-]+): +)?(\w*)`)

// The phrases give a kind away from the middle of a sentence.
var (
	deprecationPhrase = regexp.MustCompile(`(?i)\b(is|are|been) (now )?deprecated\b`)
	featurePhrase     = regexp.MustCompile(`(?i)\b(can now|now (supports?|allows?|possible|configurable)|(is|are) (added|introduced)|(graduated|promoted) to)\b`)
)

func guessHeading(text string) heading {
	for _, word := range opening.FindStringSubmatch(text)[1:] {
		for h, section := range headings {
			if slices.Contains(section.verbs, strings.ToLower(word)) {
				return heading(h)
			}
		}
	}
	switch {
	case deprecationPhrase.MatchString(text):
		return deprecations
	case featurePhrase.MatchString(text):
		return features
	}
	return other
}

func sections(entries map[heading][]Entry) []Section {
	all := []Section{}
	for h, section := range headings {
		if listed := entries[heading(h)]; len(listed) > 0 {
			slices.SortStableFunc(listed, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.sig(), b.sig()), cmp.Compare(a.Scope, b.Scope)) })
			all = append(all, Section{section.title, listed})
		}
	}
	return all
}

// sig is the one that the entry is listed under.
func (e Entry) sig() string {
	if len(e.SIGs) == 0 {
		return ""
	}
	return e.SIGs[0]
}
