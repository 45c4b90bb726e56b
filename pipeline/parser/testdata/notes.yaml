# FENCE stands for three backticks.
- name: value on the fence line
  description: "FENCErelease-note Faster start.\nFENCE"
  want: [{release_note: "Faster start."}]
- name: all on one line
  description: "FENCErelease-note Faster start.FENCE Fixes #1"
  want: [{release_note: "Faster start.", refs: ["closes #1"]}]
- name: fence on the heading line
  description: "**Release note**: FENCErelease-note\nNONE\nFENCE"
  want: [{note_state: none}]
- name: indented
  description: "Text\n\n    FENCErelease-note\n    Faster start.\n    FENCE"
  want: [{release_note: "Faster start."}]
- name: closing fence glued to the text
  description: "FENCErelease-note\nFaster start.FENCE\n/sig node"
  want: [{release_note: "Faster start.", labels: [sig/node]}]
- name: never closed
  description: "FENCErelease-note\nFaster start.\n\n/sig node"
  want: [{release_note: "Faster start.", labels: [sig/node]}]
- name: after a code block that was never closed
  description: "FENCE\nlog\n\nFENCErelease-note\nFaster start.\nFENCE"
  want: [{release_note: "Faster start."}]
- name: two fences
  description: "FENCErelease-note\nOne.\nFENCE\nFENCErelease-note\nNONE\nFENCE\nFENCErelease-note\nTwo.\nFENCE"
  want: [{release_note: "One.\nTwo."}]
- name: four backticks
  description: "FENCE`release-note\nFaster start.\nFENCE`"
  want: [{release_note: "Faster start."}]
- name: an example inside four backticks
  description: "FENCE`\nFENCErelease-note\nExample\nFENCE\nFENCE`"
  want: [{note_state: absent}]
- name: an example inside a comment
  description: "<!--\nFENCErelease-note\nExample\nFENCE\n-->"
  want: [{note_state: absent}]
- name: after a comment that was never closed
  description: "<!-- tips\nFENCErelease-note\nFaster start.\nFENCE"
  want: [{release_note: "Faster start."}]
- name: only a comment inside
  description: "FENCErelease-note\n<!-- write here -->\nFENCE"
  want: [{note_state: empty}]
- name: space before the tag
  description: "FENCE release-note\nFaster start.\nFENCE"
  want: [{release_note: "Faster start."}]
- name: tag that says none
  description: "FENCErelease-note-none\nFENCE"
  want: [{note_state: none}]
- name: tag glued to NONE
  description: "FENCErelease-noteNONE\nFENCE"
  want: [{note_state: none}]
- name: tag with a colon
  description: "FENCErelease-note:\nFaster start.\nFENCE"
  want: [{release_note: "Faster start."}]
- name: tag with a typo
  description: "FENCEreleate-note\nFaster start.\nFENCE"
  want: [{release_note: "Faster start."}]
- name: tag that asks for action
  description: "FENCErelease-note-action-required\nSet the flag.\nFENCE"
  want: [{action_required: true}]
- name: words that ask for action
  description: "FENCErelease-note\n[ACTION REQUIRED] Set the flag.\nFENCE"
  want: [{action_required: true}]
- name: words that do not
  description: "FENCErelease-note\nNo action required; the transaction required one.\nFENCE"
  want: [{note_state: text, action_required: null}]
- name: N/A
  description: "FENCErelease-note\n`N/A`\nFENCE"
  want: [{note_state: none}]
- name: a note that starts with None
  description: "FENCErelease-note\nNone of the flags are needed now.\nFENCE"
  want: [{note_state: text}]
- name: a note that starts with No
  description: "FENCErelease-note\nNo, really: it is faster.\nFENCE"
  want: [{note_state: text}]
- name: untagged fence under the heading
  description: "**Release note**:\n<!-- hint -->\nFENCE\nFaster start.\nFENCE"
  want: [{release_note: "Faster start."}]
- name: NONE as the tag
  description: "**Release note**:\nFENCENONE\nFENCE"
  want: [{note_state: none}]
- name: no fence
  description: "**Release note:**\nNONE\nThanks for reading."
  want: [{note_state: none}]
- name: prose under the heading
  description: "**Release note**: `Faster start.`\ncc @reviewer-one"
  want: [{release_note: "Faster start."}]
- name: heading left blank
  description: "**Release note**:\n\n/sig node"
  want: [{note_state: empty}]
- name: NONE beside an empty fence
  description: "**Release note**: NONE\nFENCErelease-note\nFENCE"
  want: [{note_state: none}]
- name: a remark beside an empty fence
  description: "**Release note**: Is one needed?\nFENCErelease-note\nFENCE"
  want: [{note_state: empty}]
- name: a command alone
  description: "/release-note-none"
  want: [{note_state: none}]
- name: a label alone
  description: "Text\n\nrelease-note-none"
  want: [{note_state: none}]
- name: a headed section
  description: "## Release notes\n\n- One.\n\n- Two.\n\n## Tests\nRan."
  want: [{release_note: "- One.\n\n- Two."}]
- name: a label on its own line
  description: "Release Notes:\n\n- Faster start.\n\nOther text."
  want: [{release_note: "- Faster start."}]
- name: a label with a category
  description: "Release note (bug fix): Faster\nstart.\nFixes #1"
  want: [{release_note: "Faster\nstart."}]
- name: a trailer that makes the title the note
  description: "Text\n\nChangelog: fixed"
  want: [{release_note: "Title"}]
- name: a link to a dependency's notes
  description: "Changelog: https://example.com/notes"
  want: [{note_state: absent}]
- name: a dependency's folded notes
  description: "### Release Notes\n\n<details>\n<summary>lib</summary>\n\nFixes #4, thanks @upstream\n</details>"
  want: [{note_state: absent, refs: null, mentions: null}]
