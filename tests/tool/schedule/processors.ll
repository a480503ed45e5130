; "tune-cpu" beats "target-cpu", which beats -mcpu.
; SETUP: llc-rs %s -mtriple=aarch64 -mcpu=neoverse-v2 -stop-after=finalize-isel -o selected.mir
; RUN: llc-rs selected.mir -mtriple=aarch64 -mcpu=neoverse-v2 -filetype=null '-run-pass=print<targetir>,print<machine-trace-metrics>'
; CHECK: processor: neoverse, 5 instructions a cycle, out of order
; CHECK: latency 2: {{.*}} FADD_D
; CHECK: critical path 2 cycles
; CHECK: processor: cortex-a55, 2 instructions a cycle, in order
; CHECK: latency 4: {{.*}} FADD_D
; CHECK: critical path 4 cycles
; CHECK: processor: generic
; CHECK: latency 3: {{.*}} FADD_D

define double @by_flag(double %a) {
  %sum = fadd double %a, %a
  ret double %sum
}

define double @by_target(double %a) "target-cpu"="cortex-a55" {
  %sum = fadd double %a, %a
  ret double %sum
}

define double @by_tuning(double %a) "target-cpu"="cortex-a55" "tune-cpu"="generic" {
  %sum = fadd double %a, %a
  ret double %sum
}
