- name: a commit on the first-parent line
  author: Author One <one@example.com>
  committer: Maintainer <maintainer@example.com>
  message: "Tidy up\n\nCloses #4."
  want: [{dialect: direct, number: null, fingerprint: null, title: Tidy up, author: Author One, merged_by: Maintainer, refs: ["closes #4"]}]
- name: elsewhere it is no change
  side: true
  message: "Tidy up\n\nCloses #4."
  want: []
- name: git's own merge
  parents: 2
  message: "Merge branch 'topic' into 'main'\n\n# Conflicts:\n#\tgo.mod"
  want: [{dialect: git, source_branch: topic, sections: null}]
- name: an empty message
  message: ""
  want: [{dialect: direct, title: null, note_state: unknown}]
- name: prose that starts like Bitbucket
  message: "Merged in the fixes from upstream"
  want: [{dialect: direct}]
- name: revert of a merge, with a second commit id
  message: "Revert \"Merge pull request #7 from a/b\"\n\nThis reverts commit 0123abcd, reversing\nchanges made to 4567cdef."
  want: [{dialect: direct, refs: ["reverts #7 0123abcd"]}]
- name: revert of a revert
  message: "Revert \"Revert \"Add x\"\"\n\nThis reverts commit\n0123abcd."
  want: [{is_revert: true, is_reland: true, refs: ["reverts 0123abcd Revert \"Add x\""]}]
- name: with unbalanced quotes
  message: "Revert \"Revert \"Add x"
  want: [{is_reland: true}]
- name: git's Reapply
  message: "Reapply \"Add x\""
  want: [{is_revert: true, is_reland: true, refs: ["reverts Revert \"Add x\""]}]
- name: the third time undoes again
  message: "Revert \"Reapply \"Add x\"\""
  want: [{is_revert: true, is_reland: null}]
- name: a reland by hand
  message: "Reland: add x"
  want: [{is_revert: null, is_reland: true}]
- name: a conventional revert
  message: "revert: add x"
  want: [{type: revert, refs: [reverts add x]}]
- name: a revert by bare number
  message: "Revert 1200 for now (#1234)"
  want: [{refs: ["reverts #1200"]}]
- name: a count is no number
  message: "Revert 200 lines (#1234)"
  want: [{is_revert: true, refs: null}]
- name: a package's name is no type
  message: "parser: accept tabs\n\nBREAKING CHANGE: tabs count."
  want: [{type: null, breaking: true}]
