# The stand-ins for closed libraries, which are part of the stand-in runtime. That for cuBLAS needs its headers.
STAND_INS := frontend/emulate/libraries
HAVE_CUBLAS := $(call cuda_header,$(cuda_root),cublasLt.h)

$(RUNTIME_LIBRARY): $(call capture_objects,$(STAND_INS)/*.c $(STAND_INS)/operators/*.c $(STAND_INS)/cudnn/*.c \
                                           $(if $(HAVE_CUBLAS),$(STAND_INS)/cublas/*.c))
