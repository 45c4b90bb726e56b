- name: resolved
  message: |
    Close the pipe (#12)

    Summary:
    It leaked.

    Pull Request resolved: https://github.com/example/app/pull/12

    Reviewed By: reviewer-one, reviewer-two

    Differential Revision: D34

    Pulled By: maintainer

    fbshipit-source-id: 0123
  want:
    - {dialect: meta, number: 12, fingerprint: null, title: Close the pipe, body: It leaked., reviewers: [reviewer-one, reviewer-two],
       merged_by: maintainer, refs: null}
- name: the older form closes itself
  message: "Title\n\nSummary: Closes https://github.com/example/app/pull/12\n\nDifferential Revision: D34"
  want: [{number: 12, body: null, refs: null}]
- name: a revision is no number
  message: "Title\n\nSummary: Text\n\nDifferential Revision: https://reviews.example.com/D34"
  want: [{dialect: meta, number: null, trailers: ["Differential-revision: https://reviews.example.com/D34"]}]
- name: backed out
  message: "Revert D34: Close the pipe\n\nDifferential Revision:\nD34"
  want: [{dialect: meta, refs: [reverts Close the pipe]}]
