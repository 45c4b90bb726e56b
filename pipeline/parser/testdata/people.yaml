- name: mentions and teams
  description: "cc @Reviewer-One, @example/Sig-Node (@reviewer-two) @reviewer-one"
  want: [{mentions: [reviewer-one, reviewer-two], teams: [example/sig-node]}]
- name: not mentions
  description: "one@example.com lib@v1 @types/node @some_variable @Test(x) @example.com @12 https://example.com/@path"
  want: [{mentions: null, teams: null}]
- name: label commands
  description: "/sig Node apps\n/kind bug\n/area api/v1\n/label tide/squash\n/remove-sig apps"
  want: [{labels: [sig/node, kind/bug, area/api/v1, tide/squash]}]
- name: other commands
  description: "/hold\n/cc @reviewer-one\n/LGTM cancel"
  want: [{commands: ["hold: ", "cc: @reviewer-one", "lgtm: cancel"], labels: null}]
- name: not commands
  description: "/usr/bin/env\n/go\n/test/e2e/x.go\n/king bug\nSay /kind bug\n /kind bug"
  want: [{commands: null}]
- name: assignees
  description: "/assign @One two @three\n/unassign two\n/assign"
  want: [{assignees: [one, three, author-one]}]
- name: punctuation voids an assignment
  description: "/assign @one, @two"
  want: [{assignees: null, mentions: [one, two]}]
- name: sections
  description: "Intro\n\n**What**: one\ntwo\n\n**Why:**\n<!-- hint -->\nthree\n/kind bug\n**Notes** _(optional)_:\n### _Tests_\nfour **bold** words"
  want: [{sections: ["What: one\ntwo", "Why: three", "Notes: ", "Tests: four **bold** words"]}]
- name: bold words are no heading
  description: "**Never** do this\n#1 is no heading either"
  want: [{sections: null}]
- name: trailers
  description: "Note: prose\n\nSigned-off-by: One <one@example.com>\n\nMore.\n\nBug: 12\nTested-by: Two <two@example.com>"
  want: [{trailers: ["Signed-off-by: One <one@example.com>", "Bug: 12", "Tested-by: Two <two@example.com>"]}]
