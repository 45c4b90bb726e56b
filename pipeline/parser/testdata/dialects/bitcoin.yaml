- name: with a description and ACKs
  parents: 2
  message: |
    Merge example/app#12: Check the length

    0123abcd Check the length, fixes #99 (Author One)

    Pull request description:

      Fixes #3.

      More.

    ACKs for top commit:
      Reviewer-One:
        ACK 0123abcd, unlike #98

    Tree-SHA512: 00ff
  want:
    - {dialect: bitcoin, number: 12, number_repo: null, fingerprint: null, title: Check the length, body: "Fixes #3.\n\nMore.",
       reviewers: [reviewer-one], refs: ["closes #3"]}
- name: an empty description and no ACKs
  message: "Merge #12: Title\n\n0123abc Title (Author One)\n\nPull request description:\n\nTop commit has no ACKs."
  want: [{dialect: bitcoin, title: Title, body: null, reviewers: null}]
- name: the first form
  message: "Merge pull request #12\n\n0123abc Subject (Author One)"
  want: [{dialect: bitcoin, number: 12, title: null}]
