backsweep_module(fast fast_backend.cpp shares.cpp)
target_link_libraries(backsweep_fast PUBLIC backsweep_trading)

foreach(folder reference cpu device opencl cuda)
  add_subdirectory(${folder})
endforeach()

backsweep_module(gpus gpus.cpp several_gpus.cpp)
target_link_libraries(backsweep_gpus PUBLIC backsweep_cuda backsweep_opencl)
