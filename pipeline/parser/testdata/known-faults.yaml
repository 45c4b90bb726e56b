# Faults that users have reported against other tools. FENCE stands for three backticks.
- name: a squash keeps its number
  message: "Add x (#8)"
  want: [{dialect: squash, number: 8}]
- name: of two numbers the last is the pull request
  message: "Fix x (#10) (#20)"
  want: [{number: 20, refs: ["mentions #10"]}]
- name: a plain code block is no note
  description: "FENCE\npanic: boom\nFENCE"
  want: [{note_state: absent, release_note: null}]
- name: the template after an empty block is no note
  description: "FENCErelease-note\n\nFENCE\n#### Docs\nFENCEdocs\nFENCE"
  want: [{note_state: empty, release_note: null}]
- name: a quoted None under the plural tag
  description: "FENCErelease-notes\n\"None\"\nFENCE"
  want: [{note_state: none}]
- name: a note of two lines, with any line ends
  description: "FENCErelease-note\nFirst.\nSecond.\nFENCE"
  want: [{release_note: "First.\nSecond."}]
- name: a space after the tag
  description: "FENCErelease-note \nKept.\nFENCE"
  want: [{release_note: Kept.}]
- name: a command does not hide a real note
  description: "Do not say /release-note-none here.\n/release-note-none\nFENCErelease-note\nKept.\nFENCE"
  want: [{note_state: text, release_note: Kept.}]
- name: a robot's cherry-pick leads to the original
  message: "Merge pull request #11 from cherrypick-robot/cherry-pick-10-to-release-1\n\n[release-1] Add x"
  want: [{is_bot: true, refs: ["cherry_picks #10"]}]
- name: an app is a bot
  author: renovate[bot] <1+renovate[bot]@users.noreply.github.com>
  message: Update
  want: [{author: "renovate[bot]", is_bot: true}]
- name: a robot is a bot
  author: k8s-ci-robot <robot@example.com>
  message: Update
  want: [{is_bot: true}]
- name: talbot is not
  author: talbot <talbot@example.com>
  message: Update
  want: [{author: talbot, is_bot: null}]
- name: only the bare command fires
  description: "FENCE\n/kind bug\nFENCE\n> /kind flake\n/sig node"
  want: [{commands: ["sig: node"], labels: [sig/node]}]
- name: each line closes its issue
  description: "Fixes #1\nFixes #2"
  want: [{refs: ["closes #1", "closes #2"]}]
- name: prefix is not fix
  description: "Rename the prefix flag, see #7, and the prefix #8"
  want: [{refs: ["relates #7", "mentions #8"]}]
- name: another repository's issue is not local
  description: "Fixes other/repo#9"
  want: [{refs: ["closes other/repo#9"]}]
- name: a count is no issue
  description: "Fix 3 flaky tests, see #8"
  want: [{refs: ["relates #8"]}]
