package fold

import "github.com/mergehouse/mergehouse/schemas"

var TallyOf = tallyOf

func HandleOf(record *schemas.Record) Key { return handle(&record.Event) }
