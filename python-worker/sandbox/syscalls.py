"""Linux system calls, each written as name:x86-64 number:arm64 number."""

import os
import sys

_MACHINES = {"x86_64": (1, 0xC000003E), "aarch64": (2, 0xC00000B7)}
MACHINE = os.uname().machine
SUPPORTED = sys.platform == "linux" and sys.maxsize > 2**32 and MACHINE in _MACHINES
_COLUMN, AUDIT_ARCH = _MACHINES.get(MACHINE, (1, 0))

# From this number on, calls are recent enough that libraries fall back when they are absent.
FIRST_RECENT = 424


def _numbers(table: str) -> dict[str, int]:
    rows = (entry.split(":") for entry in table.split())
    return {row[0]: int(row[_COLUMN]) for row in rows if row[_COLUMN] != "-"}


# These stay inside the process, or go through paths and descriptors that Landlock governs.
HARMLESS = _numbers("""
    access:21:- alarm:37:- arch_prctl:158:- brk:12:214 chdir:80:49 clock_getres:229:114
    clock_gettime:228:113 clock_nanosleep:230:115 close:3:57 close_range:436:436
    copy_file_range:326:285 creat:85:- dup:32:23 dup2:33:- dup3:292:24 epoll_create:213:-
    epoll_create1:291:20 epoll_ctl:233:21 epoll_pwait:281:22 epoll_pwait2:441:441
    epoll_wait:232:- eventfd:284:- eventfd2:290:19 exit:60:93 exit_group:231:94 faccessat:269:48
    faccessat2:439:439 fadvise64:221:223 fchdir:81:50 fdatasync:75:83 flock:73:32 fstat:5:80
    fstatfs:138:44 fsync:74:82 ftruncate:77:46 futex:202:98 getcpu:309:168 getcwd:79:17
    getdents:78:- getdents64:217:61 getegid:108:177 geteuid:107:175 getgid:104:176
    getgroups:115:158 getitimer:36:102 getpeername:52:205 getpgrp:111:- getpid:39:172
    getppid:110:173 getrandom:318:278 getresgid:120:150 getresuid:118:148 getrlimit:97:163
    getrusage:98:165 getsockname:51:204 getsockopt:55:209 gettid:186:178 gettimeofday:96:169
    getuid:102:174 link:86:- linkat:265:37 lseek:8:62 lstat:6:- madvise:28:233
    membarrier:324:283 mkdir:83:- mkdirat:258:34 mmap:9:222 mprotect:10:226 mremap:25:216
    msync:26:227 munmap:11:215 nanosleep:35:101 newfstatat:262:79 open:2:- openat:257:56
    pause:34:- pipe:22:- pipe2:293:59 pkey_alloc:330:289 pkey_free:331:290 pkey_mprotect:329:288
    poll:7:- ppoll:271:73 pread64:17:67 preadv:295:69 preadv2:327:286 pselect6:270:72
    pwrite64:18:68 pwritev:296:70 pwritev2:328:287 read:0:63 readlink:89:- readlinkat:267:78
    readv:19:65 recvfrom:45:207 recvmsg:47:212 rename:82:- renameat:264:38 renameat2:316:276
    restart_syscall:219:128 rmdir:84:- rseq:334:293 rt_sigaction:13:134 rt_sigpending:127:136
    rt_sigprocmask:14:135 rt_sigreturn:15:139 rt_sigsuspend:130:133 rt_sigtimedwait:128:137
    sched_get_priority_max:146:125 sched_get_priority_min:147:126 sched_getaffinity:204:123
    sched_getparam:143:121 sched_getscheduler:145:120 sched_yield:24:124 select:23:-
    sendfile:40:71 sendmsg:46:211 sendto:44:206 set_robust_list:273:99 set_tid_address:218:96
    setitimer:38:103 setrlimit:160:164 setsockopt:54:208 shutdown:48:210 sigaltstack:131:132
    stat:4:- statfs:137:43 statx:332:291 symlink:88:- symlinkat:266:36 sysinfo:99:179 time:201:-
    timerfd_create:283:85 timerfd_gettime:287:87 timerfd_settime:286:86 times:100:153
    umask:95:166 uname:63:160 unlink:87:- unlinkat:263:35 wait4:61:260 write:1:64 writev:20:66
""")

# Allowed with the network alone.
NETWORK = _numbers("""
    accept:43:202 accept4:288:242 bind:49:200 connect:42:203 listen:50:201 recvmmsg:299:243
    sendmmsg:307:269
""")

# Extended attributes, which Landlock does not govern.
ATTRIBUTES = _numbers("""
    fgetxattr:193:10 flistxattr:196:13 fremovexattr:199:16 fsetxattr:190:7 getxattr:191:8
    lgetxattr:192:9 listxattr:194:11 llistxattr:195:12 lremovexattr:198:15 lsetxattr:189:6
    removexattr:197:14 setxattr:188:5
""")

# Each of these has a rule of its own, or is used to raise the sandbox.
SPECIAL = _numbers("""
    capset:126:91 chmod:90:- clone:56:220 execve:59:221 fchmod:91:52 fchmodat:268:53
    fchmodat2:452:452 fcntl:72:25 ioctl:16:29 kill:62:129 prctl:157:167 prlimit64:302:261
    ptrace:101:117 seccomp:317:277 socket:41:198 socketpair:53:199 tgkill:234:131 truncate:76:45
    utimensat:280:88
""")
