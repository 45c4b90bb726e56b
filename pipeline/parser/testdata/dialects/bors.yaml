- name: one commit lands a batch
  parents: 3
  branch_authors: [Author One <one@example.com>]
  message: |
    Merge #12 #15

    12: Use r=1 by default r=reviewer-one a=author-one

    Fixes #3

    15: Second r=reviewer-one,reviewer-two a=Author-Two



    Co-authored-by: Author One <one@example.com>
    Co-authored-by: Author Two <two@example.com>
  want:
    - {dialect: bors-ng, number: 12, title: Use r=1 by default, author: author-one, body: "Fixes #3", batch: [12, 15], refs: ["closes #3"], co_authors: null}
    - {number: 15, title: Second, author: author-two, author_email: null, reviewers: [reviewer-one, reviewer-two], batch: [12, 15], refs: null, note_state: unknown}
- name: a title with a line end
  message: "Merge #12\n\n12: Title\n r=reviewer-one a=author-one\n\nchangelog skip"
  want: [{number: 12, title: Title, author: author-one, batch: null, note_state: none}]
