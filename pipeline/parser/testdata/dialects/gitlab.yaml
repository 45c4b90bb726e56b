- name: an address, then trailers
  repo: gitlab.example.com/group/app
  parents: 2
  message: |
    Merge branch 'fix' into 'main'

    Close the pipe

    Closes #12, #13, and #14. Replaces !9, thanks @first.last.

    See merge request https://gitlab.example.com/group/app/-/merge_requests/12

    Merged-by: Maintainer <maintainer@example.com>
    Approved-by: Reviewer One <reviewer@example.com>
  want:
    - {dialect: gitlab, forge: gitlab, number: 12, number_repo: null, fingerprint: null, title: Close the pipe, source_branch: fix,
       merged_by: Maintainer, reviewers: [Reviewer One], mentions: [first.last],
       refs: ["closes #12", "closes #13", "closes #14", "supersedes #9"]}
- name: a slash names no project
  message: "Title\n\nSee and/!9, group//lib.git#3\n\nSee merge request !12"
  want: [{refs: ["mentions #9", "mentions gitlab.com/group/lib#3"]}]
- name: a bare number
  message: "Merge branch 'fix' into 'main'\n\nTitle\n\nImplements issue #3\n\nSee merge request !12"
  want: [{number: 12, body: "Implements issue #3", refs: ["closes #3"]}]
- name: a fork's own numbers
  repo: gitlab.example.com/group/app
  message: "Merge branch 'fix' into 'main'\n\nTitle\n\nSee merge request group/security/app!12"
  want: [{number_repo: gitlab.example.com/group/security/app}]
- name: a mirror on GitHub
  message: "Merge branch 'fix' into 'main'\n\nTitle\n\nSee merge request example/app!12"
  want: [{number: 12, number_repo: null}]
- name: rebased
  repo: gitlab.example.com/group/app
  message: "Close the pipe\n\nPart-of: <https://gitlab.example.com/group/app/-/merge_requests/12>"
  want: [{dialect: gitlab, number: 12, title: Close the pipe, refs: null}]
