"""BLAS adds up in another order on more threads, so a result must not depend on which thread set the limit before."""

from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from costfs_core._base.parallel import _blas_libraries, one_blas_thread


def threads():
    return [library.num_threads for library in _blas_libraries()]


def test_any_thread_can_set_and_lift_the_limit():
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as other:
        usual = threads()
        assert one_blas_thread()(threads)() == [1] * len(usual)
        assert other.submit(one_blas_thread()(threads)).result() == [1] * len(usual)
        assert threads() == usual
