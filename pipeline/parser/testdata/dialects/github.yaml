- name: title only
  parents: 2
  author: Maintainer <maintainer@example.com>
  message: "Merge pull request #7 from author-one/fix\n\ndocs: name the flag"
  want:
    - {dialect: github-merge, number: 7, title: "docs: name the flag", body: null, note_state: unknown, author: author-one,
       merged_by: Maintainer, type: docs, trailers: null}
- name: the repository's owner is not the author
  parents: 2
  branch_authors: [Author One <one@example.com>]
  message: "Merge pull request #7 from example/fix\n\nTitle"
  want: [{author: Author One, source_branch: fix}]
- name: the merger is not the author, even with one parent
  author: Maintainer <maintainer@example.com>
  message: "Merge pull request #7 from example/fix"
  want: [{author: null, author_email: null, merged_by: Maintainer, title: null}]
- name: typed by hand
  message: "Merge PR #7\n\nSigned-off-by: Maintainer <maintainer@example.com>"
  want: [{number: 7, title: null, trailers: ["Signed-off-by: Maintainer <maintainer@example.com>"]}]
- name: a cherry-pick's footer is no title
  message: "Merge PR #7\n\n(cherry picked from commit 0123abcd)"
  want: [{title: null, refs: [cherry_picks 0123abcd]}]
- name: imported history
  side: true
  message: "Merge pull request Other/Lib#7 from author-one/fix\n\nTitle"
  want: [{number: 7, number_repo: other/lib}]
- name: a title cut by the form
  message: "Merge pull request #7 from a/b\n\nAllow a very lo…\n\n…ng title\n\nMore."
  want: [{title: Allow a very long title, body: More.}]
- name: Prow is known by its account
  parents: 2
  author: Example Prow Robot <prow@example.com>
  message: "Merge pull request #7 from author-one/fix\n\nTitle"
  want: [{dialect: prow, author: author-one, is_bot: null}]
- name: squash
  author: Author One <one@example.com>
  committer: GitHub <noreply@github.com>
  message: |
    feat(api)!: drop the old route (#8)

    * Drop it

    ---------

    Co-authored-by: Author One <one@example.com>
    Co-authored-by: Two <2+Author-Two@users.noreply.github.com>
  want:
    - {dialect: squash, number: 8, title: "feat(api)!: drop the old route", body: "* Drop it", author: Author One, merged_by: null,
       co_authors: [author-two], type: feat, scope: api, breaking: true, mentions: null}
- name: merge queue
  parents: 2
  message: "Title (#8)\n\n### Why\n\nIt was slow, and this fixes\n#3."
  want: [{dialect: merge-queue, number: 8, sections: ["Why: It was slow, and this fixes\n#3."], refs: ["closes #3"]}]
- name: a squash's own reverts undo no other change
  message: "Add x (#8)\n\n* Try y\n\n* Revert \"Try y\"\n\nThis reverts commit 0123abcd."
  want: [{is_revert: null, refs: null}]
- name: squashed revert
  message: "Revert \"Fix #3 at last (#8)\" (#9)\n\nThis reverts commit 0123abcd."
  want: [{number: 9, is_revert: true, refs: ["mentions #3", "reverts #8 0123abcd Fix #3 at last"]}]
- name: backport by Mergify
  message: "Add x (backport #8) (#9)\n\n(cherry picked from commit 0123abcd)"
  want: [{number: 9, refs: ["cherry_picks #8 0123abcd"]}]
- name: backport under a branch's name
  message: "[3.12] Add x (#8) (#9)"
  want: [{number: 9, refs: ["cherry_picks #8"]}]
- name: backport that keeps the old number
  message: "Add x (#8) (#9)\n\n(cherry picked from commit 0123abcd)"
  want: [{refs: ["cherry_picks #8 0123abcd"]}]
- name: backport by Patchback
  message: "[PR #8/0123abcd backport][3.9] Add x (#2) (#9)"
  want: [{refs: ["mentions #2", "cherry_picks #8"]}]
