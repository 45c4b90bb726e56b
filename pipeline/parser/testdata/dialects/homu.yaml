- name: merge
  parents: 2
  author: bors <bors@example.com>
  message: |
    Auto merge of #12 - Author-One:lint, r=reviewer-one,Reviewer-Two,author-one

    Add a lint

    r? `@reviewer-one`, then comment `@robot rebase`

    changelog: New lint for empty loops
  want:
    - {dialect: homu, number: 12, title: Add a lint, author: author-one, merged_by: bors, reviewers: [reviewer-one, reviewer-two],
       mentions: [reviewer-one], release_note: New lint for empty loops}
- name: the first form has no title
  message: "auto merge of #12 : author-one/app/lint, r=reviewer-one,reviewer-one,me\n\nIt adds a lint."
  want: [{title: null, body: It adds a lint., source_branch: lint, reviewers: [reviewer-one]}]
- name: a rollup's batch leaves out what failed
  message: |
    Auto merge of #20 - maintainer:rollup-abc, r=maintainer

    Rollup of 2 pull requests

    Successful merges:

     - #12 (Add a lint)
     - #11 (Follow #3)

    Failed merges:

     - #13 (Break things)
  want: [{number: 20, batch: [12, 11]}]
- name: a rollup's member
  side: true
  message: "Rollup merge of #12 - author-one:lint, r=reviewer-one\n\nAdd a lint\n\nchangelog: none (tests only)"
  want: [{dialect: homu, number: 12, note_state: none}]
- name: reverted
  message: "Revert \"Auto merge of #12 - a:b, r=c\""
  want: [{dialect: direct, refs: ["reverts #12"]}]
