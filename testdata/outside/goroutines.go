// Spends known CPU times in a loop of its own, and on the runtime's stack. An argument makes them
// four times as long.
package main

import (
	"os"
	"runtime"
	"syscall"
)

func threadSeconds() float64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_THREAD, &usage)
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

func repeatFor(seconds float64, work func(), done chan bool) {
	runtime.LockOSThread()
	for end := threadSeconds() + seconds; threadSeconds() < end; {
		work()
	}
	done <- true
}

var sum uint64

func compute() {
	for i := uint64(0); i < 1000000; i++ {
		sum = sum*3 + i
	}
}

// The runtime switches to a stack of its own for this.
func listCallers() {
	var callers [32]uintptr
	for i := 0; i < 5000; i++ {
		runtime.Callers(0, callers[:]) // on the other stack
	}
}

func main() {
	done := make(chan bool)
	scale := 1.0
	if len(os.Args) > 1 {
		scale = 4
	}
	go repeatFor(0.3*scale, compute, done)
	go repeatFor(0.2*scale, listCallers, done)
	<-done
	<-done
}
