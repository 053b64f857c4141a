dnl What libbmon needs from the machine.
