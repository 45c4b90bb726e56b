package parser

import (
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/mergehouse/mergehouse/schemas"
)

// A dialect adds the changes that a commit message names in its convention,
// and adds none to a message in any other.
type dialect func(*message)

// dialects are tried in order until one adds a change. Those that read the
// subject come first, because a description may quote any footer. Squash comes
// after the footers, because several tools also end the subject in "(#N)".
var dialects = []dialect{
	bitbucketServer, bitcoin, githubMerge, homu, borsNG, bitbucketCloud, azure, gerritMerge,
	belowSubject(gitlab, gerrit, node, meta, spark, rietveld),
	squash, changeID, kernel, direct,
}

// belowSubject joins dialects that find nothing in a message of one line.
func belowSubject(dialects ...dialect) dialect {
	return func(m *message) {
		if m.rest != "" {
			m.try(dialects)
		}
	}
}

// message is one event's text on its way to becoming changes.
type message struct {
	repo   string
	commit *schemas.Commit
	pull   *schemas.Pull

	// whole is the message or description as it came.
	whole   string
	subject string
	// rest is all that follows the subject: prose, and then footer, the closing
	// paragraphs of trailers.
	rest, prose, footer string

	changes []schemas.Change
	// appended is text outside the description whose trailers and references
	// belong to the change all the same.
	appended string
	// mergeSubject marks a commit that a merger wrote, even if a rebase has
	// since left it one parent.
	mergeSubject bool
	// wrapped marks a description whose sentences run on across line ends.
	wrapped bool

	*scratch
}

// scratch is what outlasts a message, to save work on the next.
type scratch struct {
	repos      schemas.RepoNamer
	changeSlab slab[schemas.Change]
	batchSlab  slab[uint32]
}

func (m *message) readCommit(commit *schemas.Commit) {
	m.commit = commit
	m.subject, m.rest = cutLine(cleanText(commit.Message))
	m.prose, m.footer = cutFooter(m.rest)
	m.try(dialects)
}

func (m *message) try(dialects []dialect) {
	for _, read := range dialects {
		if read(m); len(m.changes) > 0 {
			return
		}
	}
}

func (m *message) isDump() bool { return m.commit == nil && m.pull == nil }

// add starts a change. The pointer is good until the next call.
func (m *message) add(dialect string, forge schemas.Forge, number uint32) *schemas.Change {
	if m.changes == nil {
		m.changes = m.changeSlab.take(1)
	} else {
		m.changes = append(m.changes, schemas.Change{})
	}
	c := &m.changes[len(m.changes)-1]
	c.Dialect, c.Forge, c.Number = dialect, forge, number
	return c
}

// addCommit starts a change whose title and description are the commit's own.
func (m *message) addCommit(dialect string, forge schemas.Forge, number uint32) *schemas.Change {
	c := m.add(dialect, forge, number)
	c.Title, c.Body, m.appended = m.subject, m.prose, m.footer
	m.wrapped = true
	return c
}

// foreign returns the name of repo, or "" if it is the event's own repository.
// A project elsewhere and its mirror on GitHub differ only by the host.
func (m *message) foreign(repo string) string {
	if repo == "" || strings.EqualFold(repo, m.repo) {
		return ""
	}
	name, err := m.repos.Name(repo)
	if err != nil {
		return unnamedRepo
	}
	if host, path := cutByte(name, '/'); name == m.repo || strings.Contains(host, ".") && path == m.repo {
		return ""
	}
	return name
}

// unnamedRepo stands for a name that no repository can have. It is foreign all the same.
const unnamedRepo = "unknown"

// isOwner reports whether an account holds the event's repository. Many
// projects began in an organisation of their own name, so that counts too.
func (m *message) isOwner(account string) bool {
	owner, name := cutByte(m.repo, '/')
	return strings.EqualFold(account, owner) || strings.EqualFold(account, name)
}

// setHead records where a pull request came from. The owner of a fork is the
// author; the owner of the repository itself is nobody in particular.
func (m *message) setHead(c *schemas.Change, owner, branch string) {
	c.SourceBranch = branch
	c.Fingerprint = fingerprint(branch) ^ fingerprint(owner)<<1
	if branch != "" && !m.isOwner(owner) && !isForgeBranch(branch) {
		c.Author = strings.ToLower(owner)
	}
}

// isForgeBranch reports a branch that GitHub or an app makes in the repository
// itself, which tells even when the repository has since changed hands.
func isForgeBranch(branch string) bool {
	return revertedBy(branch) > 0 || strings.HasPrefix(branch, "dependabot/") || strings.HasPrefix(branch, "renovate/")
}

// fingerprint hashes text to anything but 0.
func fingerprint(text string) uint64 { return xxh3.HashString(text) | 1 }

// idFingerprint is 0 for a message that came without its commit id.
func idFingerprint(sha string) uint64 {
	if sha == "" {
		return 0
	}
	return fingerprint(sha)
}

// headFingerprint is the idFingerprint of the commit that a merge brings in.
func (m *message) headFingerprint() uint64 {
	if m.commit.Merged == nil {
		return 0
	}
	return idFingerprint(m.commit.Merged.Head)
}

// titleFingerprint is blind to what a cherry-pick tends to change in a title:
// a leading "[branch]", letter case, spaces and punctuation.
func titleFingerprint(title string) uint64 {
	title = withoutTags(title)
	letters := make([]byte, 0, 128)
	for i := range len(title) {
		if c := title[i]; isAlnum(c) || c >= 0x80 {
			letters = append(letters, c|0x20)
		}
	}
	return xxh3.Hash(letters) | 1
}
