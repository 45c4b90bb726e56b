package parser

import (
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// readPeople fills in from the commit whoever the message did not name.
func (r *reader) readPeople() {
	c := r.change
	if commit := r.commit; commit != nil {
		author, merger := commit.Author, commit.Committer
		if commit.Parents > 1 || r.mergeSubject {
			// Whoever made a merge commit did not thereby write the change.
			author, merger = r.branchAuthor(), commit.Author
		}
		if c.Author == "" {
			c.Author, c.AuthorIsName = nameOf(author), author != schemas.Person{} && !hasSuffixFold(author.Email, noreply)
		}
		if c.AuthorEmail == "" {
			c.AuthorEmail = strings.ToLower(oneLine(author.Email))
		}
		if c.MergedBy == "" && merger.Email != "noreply@github.com" {
			c.MergedBy = nameOf(merger)
		}
	}
	c.IsBot = r.isBot(c.Author) || r.bots[c.AuthorEmail]
	if len(r.companies) > 0 {
		c.Company = r.company(c.AuthorEmail)
	}
}

// branchAuthor returns who wrote most of a merged branch, and lists the others.
// History cannot tell that for one change among several in a commit.
func (r *reader) branchAuthor() schemas.Person {
	merged := r.commit.Merged
	if merged == nil || len(merged.Authors) == 0 || len(r.changes) > 1 {
		return schemas.Person{}
	}
	for _, person := range merged.Authors[1:] {
		r.coAuthors = append(r.coAuthors, nameOf(person))
	}
	return merged.Authors[0]
}

func (r *reader) addCoAuthor(person schemas.Person) {
	if !r.isAuthor(person) && len(r.changes) == 1 {
		r.coAuthors = append(r.coAuthors, nameOf(person))
	}
}

func (r *reader) addReviewer(person schemas.Person) {
	if !r.isAuthor(person) {
		r.reviewers = append(r.reviewers, nameOf(person))
	}
}

// isAuthor knows the author by address, or by the name behind a login.
func (r *reader) isAuthor(person schemas.Person) bool {
	if person.Email != "" && strings.EqualFold(person.Email, r.change.AuthorEmail) {
		return true
	}
	commit := r.commit
	return commit != nil && strings.EqualFold(commit.Author.Email, r.change.AuthorEmail) &&
		(person.Name == commit.Author.Name || person.Email != "" && strings.EqualFold(person.Email, commit.RawAuthor.Email))
}

// others returns the people other than the author, each once.
func (r *reader) others(people []string) []string {
	return unique(slices.DeleteFunc(people, func(name string) bool {
		return name == "" || strings.EqualFold(name, r.change.Author)
	}))
}

const noreply = "@users.noreply.github.com"

// nameOf returns the login in a GitHub noreply address, else the name.
func nameOf(person schemas.Person) string {
	if hasSuffixFold(person.Email, noreply) {
		login := person.Email[:len(person.Email)-len(noreply)]
		if login = login[strings.IndexByte(login, '+')+1:]; login != "" {
			return loginOf(login)
		}
	}
	if person.Name == "" {
		return strings.ToLower(oneLine(person.Email))
	}
	return oneLine(person.Name)
}

func loginOf(typed string) string { return strings.ToLower(strings.TrimPrefix(oneLine(typed), "@")) }

// oneLine makes text from outside a message fit for a list.
func oneLine(text string) string {
	if classesIn(text)&breakClass != 0 {
		return strings.Join(strings.Fields(text), " ")
	}
	return strings.TrimSpace(text)
}

// parsePerson reads "Name <address>", a bare name or "@login".
func parsePerson(text string) schemas.Person {
	name, address, _ := strings.Cut(text, "<")
	address, _, _ = strings.Cut(address, ">")
	if name = strings.Trim(name, ` "`); at(name, 0) == '@' {
		name = loginOf(name)
	}
	return schemas.Person{Name: name, Email: strings.TrimSpace(address)}
}

// knownBots are those whose names do not say so.
var knownBots = newVocabulary(
	"bors", "homu", "dependabot", "dependabot-preview", "renovate", "renovatebot", "greenkeeper", "github-actions",
	"github actions", "mergify", "zuul", "jenkins", "gopherbot", "kubernetes submit queue", "copilot", "weblate",
	"pytorchbot", "pytorchmergebot", "miss-islington", "elasticmachine", "kibanamachine", "rustbot",
)

func (r *reader) isBot(name string) bool {
	if len(r.bots) > 0 && r.bots[strings.ToLower(name)] || hasSuffixFold(name, "[bot]") {
		return true
	}
	if hasSuffixFold(name, "bot") {
		// The word stands alone, or starts with a capital: not "talbot" or "Abbot".
		word := name[len(name)-spanBack(name, isLetter):]
		if equalFold(word, "bot") || equalFold(word, "robot") || strings.HasSuffix(word, "Bot") {
			return true
		}
	}
	return knownBots.find(name) != ""
}

func (r *reader) company(email string) string {
	const maxDomainBytes = 253
	_, domain, found := strings.Cut(email, "@")
	for domain = tail(domain, maxDomainBytes); found; _, domain, found = strings.Cut(domain, ".") {
		if company, known := r.companies[domain]; known {
			return company
		}
	}
	return ""
}
