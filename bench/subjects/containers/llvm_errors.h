/*
 * Replaces LLVM's error handlers, which would link most of libLLVMSupport, whose static
 * initializers allocate on the heap. Include this header in exactly one translation unit of a
 * binary.
 */
#include <llvm/Support/ErrorHandling.h>

#include <cstdint> // LLVM 14's SmallVector.h requires this header, but does not include it.
#include <cstdlib>
#include <new>

// NOLINTNEXTLINE(misc-definitions-in-headers)
void llvm::report_fatal_error(const Twine & /*reason*/, bool /*diagnose*/)
{
    std::abort();
}

// NOLINTNEXTLINE(misc-definitions-in-headers)
void llvm::report_bad_alloc_error(const char * /*reason*/, bool /*diagnose*/)
{
    throw std::bad_alloc();
}
