sources += files('accesses.c', 'fault_list.c', 'flow.c', 'hazards.c', 'lines.c', 'lockstep.c',
  'request.c', 'tracer.c', 'trips.c', 'watch.c')
sources += files('address_map.c', 'checks.c', 'hooks.c', 'journal.c', 'leftovers.c', 'order.c',
  'probe.c', 'races.c')
