check:
  $: object
  $.addon: string
  $.findings: array
  $.findings[]: object
  $.findings[].fix: string
  $.findings[].message: string
  $.findings[].object: string
  $.findings[].severity: string
explain:
  $: object
  $.evidence: string
  $.message: string
  $.namespace: string
  $.source: string
plan:
  $: object
  $.addon: string
  $.groups: array
  $.groups[]: object
  $.groups[].action: string
  $.groups[].added: array, if not empty
  $.groups[].added[]: string
  $.groups[].changed: array, if not empty
  $.groups[].changed[]: string
  $.groups[].clusters: array
  $.groups[].clusters[]: string
  $.groups[].crds: bool, if not empty
  $.groups[].diff: array, if not empty
  $.groups[].diff[]: object
  $.groups[].diff[].fields: array
  $.groups[].diff[].fields[]: object
  $.groups[].diff[].fields[].after: string, if not empty
  $.groups[].diff[].fields[].before: string, if not empty
  $.groups[].diff[].fields[].path: string
  $.groups[].diff[].object: string
  $.groups[].example: string, if not empty
  $.groups[].from: string, if not empty
  $.groups[].held: string, if not empty
  $.groups[].namespaces: array, if not empty
  $.groups[].namespaces[]: object
  $.groups[].namespaces[].keptFor: string, if not empty
  $.groups[].namespaces[].namespace: string
  $.groups[].namespaces[].unprotected: bool, if not empty
  $.groups[].notes: array, if not empty
  $.groups[].notes[]: string
  $.groups[].problem: string, if not empty
  $.groups[].removed: array, if not empty
  $.groups[].removed[]: string
  $.groups[].restarts: array, if not empty
  $.groups[].restarts[]: string
  $.groups[].shield: string, if not empty
  $.groups[].summary: string
  $.groups[].takeover: bool, if not empty
  $.groups[].to: string, if not empty
  $.warnings: array, if not empty
  $.warnings[]: string
status:
  $: object
  $.items: array
  $.items[]: object
  $.items[].activity: array, if not empty
  $.items[].activity[]: string
  $.items[].addon: string
  $.items[].chosenBy: string, if not empty
  $.items[].cluster: string
  $.items[].config: string, if not empty
  $.items[].message: string, if not empty
  $.items[].namespace: string, if not empty
  $.items[].problem: string, if not empty
  $.items[].reason: string, if not empty
  $.items[].state: string
  $.summary: object
  $.summary.*: integer
status --watch:
  $: object
  $.activity: array, if not empty
  $.activity[]: string
  $.addon: string
  $.chosenBy: string, if not empty
  $.cluster: string
  $.config: string, if not empty
  $.message: string, if not empty
  $.namespace: string, if not empty
  $.problem: string, if not empty
  $.reason: string, if not empty
  $.state: string
