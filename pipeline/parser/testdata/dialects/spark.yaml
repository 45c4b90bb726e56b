- name: the subject's number is an issue
  message: |
    [APP #3] Close the pipe

    It leaked.

    Closes #12 from Author-One/pipe.

    Closes #3
    Closes #12

    0123abcd [Author One] Fixes #99

    Lead-authored-by: Author One <one@example.com>
    Co-authored-by: Author Two <two@example.com>
  want: [{dialect: spark, number: 12, author: author-one, body: It leaked., co_authors: [Author Two], refs: ["closes #3"]}]
- name: prose
  message: "Title\n\nCloses #3 from the/old days"
  want: [{dialect: direct, refs: ["closes #3"]}]
