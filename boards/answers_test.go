package boards_test

const pulls = "https://github.com/example/app/pull/"

// panelAnswers are worked out from appHistory. Durations are seconds, and a heat map lists only its filled cells.
var panelAnswers = map[string][]string{
	"Changes":                         {"7"},
	"First commit to merge":           {"7200"},
	"Open to merge":                   {"10800"},
	"Lines changed":                   {"20"},
	"Reverted":                        {"0.143"},
	"Changes merged":                  {"Jan 1|1|1", "Jan 2|2|0", "Jan 3|0|0", "Jan 4|3|0"},
	"Time from first commit to merge": {"Jan 1|7200|7200", "Jan 2|21600|21600", "Jan 3|NULL|NULL", "Jan 4|3600|3600"},
	"Time from opening to merge":      {"Jan 1|3600|3600", "Jan 2|14400|14400"},
	"Size of changes":                 {"0–9|2", "10–29|2", "30–99|1", "100–499|2"},
	"Reverts":                         {"Jan 4|1"},
	"Latest changes": {
		"2024-01-04|example/app#6|" + pulls + "6|Automated cherry pick of #1|author-three",
		"2024-01-04|example/app#5|" + pulls + "5|chore(deps): bump the parser|deps[bot]",
		"2024-01-04|example/app#4|" + pulls + `4|Revert "Add volumes"|author-one`,
		"2024-01-02|example/app#3|" + pulls + "3|Tidy the agent|author-one",
		"2024-01-02|example/app#2|" + pulls + "2|Add volumes|author-two",
		"2024-01-01|example/app#1|" + pulls + "1|Stop the agent's crash|author-one",
		"2024-01-01|example/app||Start the project|author-one",
	},
	"Latest reverted changes": {"2024-01-02|example/app#2|" + pulls + "2|Add volumes|180000"},

	"Through a queue":       {"5"},
	"Merged alone":          {"0.6"},
	"Largest batch":         {"2"},
	"Time in queue":         {"1800"},
	"Alone and in batches":  {"Jan 1|1|0", "Jan 2|0|2", "Jan 3|0|0", "Jan 4|2|0"},
	"Batch sizes":           {"Alone|3", "2|2"},
	"Reverts by batch size": {"Alone|0", "2|0.5"},
	"Hour of the week":      {"Mon|01=1|10=1", "Tue|06=1|07=1", "Wed", "Thu|08=1|10=1|12=1", "Fri", "Sat", "Sun"},
	"Longest stalls": {
		"2024-01-04|example/app#4|" + pulls + `4|Revert "Add volumes"|176400`,
		"2024-01-02|example/app#2|" + pulls + "2|Add volumes|72000",
		"2024-01-01|example/app#1|" + pulls + "1|Stop the agent's crash|32400",
		"2024-01-02|example/app#3|" + pulls + "3|Tidy the agent|3600",
	},

	"Authors":                         {"4"},
	"Write half of all changes":       {"1"},
	"One-time authors":                {"0.75"},
	"By bots":                         {"0.143"},
	"Wait for a review":               {"7200"},
	"Newcomers and returning authors": {"Jan 1|0|1", "Jan 2|1|1", "Jan 3|0|0", "Jan 4|1|2"},
	"Concentration":                   {"Top 1|0.571"},
	"Top authors":                     {"author-one|4", "author-three|1", "author-two|1", "deps[bot]|1"},
	"Companies":                       {"example.com|4", "example.net|1", "example.org|1"},
	"Top reviewers":                   {"reviewer-one|2", "reviewer-two|1"},
	"Time to first review":            {"Jan 1|1800|1800", "Jan 2|7200|7200"},

	"Labelled":           {"0.571"},
	"SIGs":               {"2"},
	"Across SIGs":        {"0.5"},
	"Changes by SIG":     {"node|2", "storage|1"},
	"Changes by area":    {"agent|1", "deps|1"},
	"Changes by kind":    {"bug|1", "chore|1", "cleanup|1", "feature|1"},
	"Fixes and features": {"Jan 1|1|0|0", "Jan 2|0|1|1", "Jan 3|0|0|0", "Jan 4|0|0|1"},
	"SIGs compared":      {"node|2|0|1|21600", "storage|1|0|1|21600"},

	"Releases":                   {"3"},
	"Merge to release":           {"36000"},
	"Not yet released":           {"2"},
	"Need action":                {"1"},
	"Backports":                  {"1"},
	"Time from merge to release": {"Jan 1|68400|68400", "Jan 2|36000|36000", "Jan 3|NULL|NULL", "Jan 4|21600|21600"},
	"Release notes":              {"Jan 1|1|0|0", "Jan 2|1|1|0", "Jan 3|0|0|0", "Jan 4|0|0|2"},
	"Latest releases": {
		"2024-01-04|example/app v1.0.1|1|NULL|0|21600", "2024-01-02|example/app v1.1.0|2|1|0|36000", "2024-01-01|example/app v1.0.0|2|1|0|68400",
	},
	"Backports by branch":      {"2024-01-04|example/app release-1.0|1|266400"},
	"Changes that need action": {"2024-01-02|example/app#2|" + pulls + "2|Add volumes|v1.1.0"},
	"Pull requests without a note": {
		"2024-01-04|example/app#6|" + pulls + "6|Automated cherry pick of #1|author-three",
		"2024-01-04|example/app#4|" + pulls + `4|Revert "Add volumes"|author-one`,
	},
}

// cookbookParameters fill the cookbook's placeholders.
var cookbookParameters = map[string]string{"repo": appRepo, "since": "2024-01-03", "tag": "v1.1.0", "pr": "2", "issue": "100", "words": "DISK design"}

// cookbookAnswers are worked out from appHistory, under the cookbook's headings.
var cookbookAnswers = map[string][]string{
	"How many changes land each week?":                {"2024-01-01|main|6|5", "2024-01-01|release-1.0|1|1"},
	"What are the numbers without bots?":              {"6|1"},
	"How large are pull requests?":                    {"40|200|1"},
	"When do changes land?":                           {"1|1|1", "1|10|1", "2|6|1", "2|7|1", "4|8|1", "4|10|1", "4|12|1"},
	"Which directories change and get reverted most?": {"pkg/agent|3|0", "pkg/volume|2|1", "docs|1|0", "pkg|1|0"},

	"Who lands the most?":                 {"author-one|4", "author-three|1", "author-two|1"},
	"Who is new, returning or lapsed?":    {"lapsed|1", "new|1", "returning|1"},
	"Which companies contribute?":         {"example.com|4|1", "example.org|1|1", "users.noreply.github.com|1|1"},
	"How few people do most of the work?": {"2"},
	"Who reviews?":                        {"reviewer-one|2", "reviewer-two|1"},
	"What merged without a review?":       {"3|author-one|Tidy the agent"},
	"Who is assigned or mentioned?":       {"reviewer-one|1|1", "author-one|0|1"},

	"How long from opening to merge?":               {"3|4"},
	"Where is the wait: review, approval or merge?": {"2|1|1"},

	"How big are batches, and what share merges alone?": {"1|3|60", "2|2|40"},
	"When did the queue stall?": {
		"main|4|2024-01-04 08:00:00|49", "main|2|2024-01-02 06:00:00|20", "main|1|2024-01-01 10:00:00|9", "main|5|2024-01-04 10:00:00|2", "main|3|2024-01-02 07:00:00|1",
	},
	"How long do pull requests wait in the queue?": {"3|30"},

	"What is in a release?":                                     {"2|author-two|Add volumes", "3|author-one|Tidy the agent"},
	"Which release first had a pull request?":                   {"v1.1.0|2024-01-02 16:00:00|" + pulls + "2"},
	"Was it reverted, and which releases have it?":              {"v1.1.0|main|true|landed|2", "|main|false|reverted|4"},
	"How often do we release?":                                  {"v1.0.1|2024-01-04|2", "v1.1.0|2024-01-02|1", `v1.0.0|2024-01-01|\N`},
	"How long from merge to release?":                           {"v1.0.1|1|0.2", "v1.1.0|2|0.4", "v1.0.0|2|0.8"},
	"What do a release's notes say, by kind and SIG?":           {"['feature']|['node','storage']|2|ACTION REQUIRED: name each disk."},
	"Which pull requests need action, or lack a note?":          {"6|lacks a note|Automated cherry pick of #1", `4|lacks a note|Revert "Add volumes"`, "2|needs action|Add volumes"},
	"Which pull request closed an issue, and in which release?": {"100|1|v1.0.0"},

	"How often and how fast do we revert, and who?":             {"author-one|1|50"},
	"Which fixes reached which release branches, and how late?": {"1|author-one|release-1.0|6|74"},

	"How is the work split by SIG and kind?": {"node|2|1|1", "storage|1|0|1"},
	"Which commands are used?":               {"assign|1", "kind|1"},
	"Which changes mention some words?":      {"2|Add volumes"},
}
