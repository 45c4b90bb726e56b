# FENCE stands for three backticks.
- name: GitHub's nine keywords
  description: "close #1 Closes #2 CLOSED #3 fix #4 fixes: #5 fixed #6 resolve #7 resolves #8 resolved #9"
  want: [{refs: ["closes #1", "closes #2", "closes #3", "closes #4", "closes #5", "closes #6", "closes #7", "closes #8", "closes #9"]}]
- name: each issue needs its own keyword
  description: "Fixes #1, #2 and #3"
  want: [{refs: ["closes #1", "relates #2", "relates #3"]}]
- name: GitHub ignores the words before the keyword
  description: "Partially fixes #1"
  want: [{refs: ["closes #1"]}]
- name: near misses close nothing
  description: "Fixes issue #1. Fixes # 2. Fixing #3. Fix. #4"
  want: [{refs: ["relates #1", "relates #2", "relates #3", "relates #4"]}]
- name: a keyword on the line before
  description: "This fixes\n#1"
  want: [{refs: ["mentions #1"]}]
- name: glued
  description: "Fixes#1 PR#2"
  want: [{refs: ["closes #1", "mentions #2"]}]
- name: addresses
  description: "Fixes https://github.com/Example/App/issues/1#issuecomment-9, see <https://github.com/other/lib/pull/2/files>"
  want: [{refs: ["closes #1", "relates other/lib#2"]}]
- name: a link names the repository
  description: "Fixes [#1](https://github.com/other/lib/issues/1)"
  want: [{refs: ["closes other/lib#1"]}]
- name: a link of words
  description: "Fix [the crash](https://github.com/other/lib/issues/1)"
  want: [{refs: ["relates other/lib#1"]}]
- name: GH-1
  description: "Closes GH-1"
  want: [{refs: ["closes #1"]}]
- name: relates
  description: "xref #1; ref: #2; Part of #3; WIP #4; follow-up to #5; see also #6"
  want: [{refs: ["relates #1", "relates #2", "relates #3", "relates #4", "relates #5", "relates #6"]}]
- name: a list under a label
  description: "Refs:\n- #1\n- #2"
  want: [{refs: ["relates #1", "relates #2"]}]
- name: the answer to which issue
  description: "**Which issue this PR fixes**: #1"
  want: [{refs: ["relates #1"]}]
- name: depends on
  description: "Depends on #1 and #2. Blocked by #3."
  want: [{refs: ["depends_on #1", "depends_on #2", "depends_on #3"]}]
- name: supersedes
  description: "Supersedes #1. Replaces #2."
  want: [{refs: ["supersedes #1", "supersedes #2"]}]
- name: the strongest relation stands
  description: "As #1 says. Ref #1. Fixes #1. Fixes #1."
  want: [{refs: ["closes #1"]}]
- name: itself
  description: "Closes #500, as example/app#500 says"
  want: [{refs: null}]
- name: a revert that is only foreseen
  description: "We can then revert #1. We need to backport #2."
  want: [{refs: ["mentions #1", "mentions #2"], is_revert: null}]
- name: a revert in words
  description: "Partial revert of #1 and #2"
  want: [{refs: ["reverts #1", "reverts #2"], is_revert: true}]
- name: a commit and its pull request are one target
  description: "This reverts commit 0123abcd from PR #1"
  want: [{refs: ["reverts #1 0123abcd"]}]
- name: several commits
  description: "This reverts commits 0123abcd and 4567cdef, unlike 89abcdef."
  want: [{refs: ["reverts 0123abcd", "reverts 4567cdef"]}]
- name: a commit by address
  description: "Cherry-pick of https://github.com/example/app/commit/0123abcd"
  want: [{refs: ["cherry_picks 0123abcd"]}]
- name: the template's hint
  description: "**Which issue this PR fixes** *(say `fixes #<number>`)*: fixes #"
  want: [{refs: null, sections: ["Which issue this PR fixes: fixes #"]}]
- name: hidden text
  description: "<!-- Fixes #1\n@hidden\n/kind bug -->\n`Fixes #2` <code>#3</code>\n> Fixes #4\n\n    Fixes #5\n~~~\nFixes #6\n~~~"
  want: [{refs: null, mentions: null, commands: null}]
- name: text after a comment
  description: "<!-- a --> Fixes #1"
  want: [{refs: ["closes #1"]}]
- name: a nested list is no code
  description: "- Work\n\n    - Fixes #1"
  want: [{refs: ["closes #1"]}]
- name: a heading
  description: "## Fixes #1"
  want: [{refs: ["closes #1"]}]
- name: numbers that are no references
  description: "&#123; #0 #012 #12ab #99999999999 main.go#12 https://example.com/a#12 [#12 state:resolved] step # 2"
  want: [{refs: null}]
- name: a redirect
  description: "https://redirect.github.com/other/lib/issues/1"
  want: [{refs: null}]
- name: tracker keys
  description: "APP-12, https://jira.example.com/browse/LIB-3; not UTF-8, CVE-2020-1234, GO-1.2 or x-APP-4"
  want: [{tracker_keys: [APP-12, LIB-3]}]
- name: a revert after an emoji
  message: "⚠️  Revert \"Add a pipe (#1)\" (#2)"
  want: [{is_revert: true, refs: ["reverts #1 Add a pipe"]}]
- name: a revert after a tag and an emoji's name
  message: "[release-1.2] :bug: Revert \"Add a pipe\" (#2)"
  want: [{is_revert: true, refs: ["reverts Add a pipe"]}]
- name: a title that suggests its target by a number
  message: "Reland of revert(net): the changes from #12 (#20)"
  want: [{is_reland: true, title_ref: {relation: relands, number: 12, title: "the changes from #12"}}]
- name: a title that suggests its target by its words
  message: "Revert add a pipe (#2)"
  want: [{is_partial: null, title_ref: {relation: reverts, title: add a pipe}}]
- name: a title that suggests an original
  message: "[release-1.2]: Add a pipe (#2)"
  want: [{title_ref: {relation: cherry_picks, title: Add a pipe}}]
- name: a partial revert, by its title
  message: "Revert most of #1 (#2)"
  want: [{is_partial: true}]
- name: a partial revert, by its text
  message: "Narrow the pipe (#2)\n\nThis partially reverts commit 0123abcd."
  want: [{is_revert: true, is_partial: true}]
- name: the word in a quoted title makes no partial revert
  message: "Revert \"Allow partial reads\" (#2)"
  want: [{is_revert: true, is_partial: null}]
