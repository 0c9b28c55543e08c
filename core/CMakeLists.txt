midview_library(core fmt::fmt glm::glm Threads::Threads PRIVATE spdlog::spdlog TBB::tbb nlohmann_json::nlohmann_json)
if(MIDVIEW_WITH_CUDA)
    target_link_libraries(midview_core PUBLIC CUDA::cudart_static)
endif()
