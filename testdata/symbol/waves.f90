module waves
  implicit none
contains
  function total(seconds) result(s)
    real, intent(in) :: seconds
    real :: s, now
    integer :: i
    s = 0
    now = 0
    do while (now < seconds)
      do i = 1, 100000
        s = s + sin(real(i)) ! hot
      end do
      call cpu_time(now)
    end do
  end function total
end module waves

program surf
  use waves
  implicit none
  print *, total(0.3) ! calls total
end program surf
