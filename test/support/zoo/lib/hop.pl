# hop.pl DIR [setsid]: hops every 50 ms for 50 s. The parent exits at once, so one process is alive at a time.
use POSIX qw(mkfifo setsid);
my ($dir, $new_session) = @ARGV;
my $end = time + 50;
# One look at its pids can miss a hopper, but this FIFO has a reader for exactly as long as it lives.
mkfifo "$dir/pulse", 0600;
open my $pulse, '+<', "$dir/pulse" or die "pulse: $!";
while (time < $end) {
  exit if fork // die "fork: $!";
  setsid if $new_session;
  open my $file, '>>', "$dir/pids" or exit;
  print $file "$$\n";
  close $file;
  select undef, undef, undef, 0.05;
}
