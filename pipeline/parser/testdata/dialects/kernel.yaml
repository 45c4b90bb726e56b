- name: a topic
  parents: 2
  side: true
  message: "Merge branch 'ao/pipe' into maint\n\nPipes are closed.\n\n* ao/pipe: (21 commits)\n  pipe: fix #99"
  want: [{dialect: kernel, number: null, source_branch: ao/pipe, body: Pipes are closed., refs: null}]
- name: a tag
  parents: 2
  message: "Merge tag 'v2' of git://example.com/tree\n\n* tag 'v2' of git://example.com/tree:\n  Subject"
  want: [{dialect: kernel, source_branch: v2}]
- name: a contributor catching up
  parents: 2
  side: true
  message: "Merge branch 'master' into topic\n\n* master:\n  Subject"
  want: []
