# cmake -DFOLDER=web -DOUTPUT=FILE -P embed.cmake: writes the folder's files as the table that web_files.cpp includes.
file(GLOB_RECURSE names RELATIVE "${FOLDER}" "${FOLDER}/*.html" "${FOLDER}/*.css" "${FOLDER}/*.js" "${FOLDER}/*.svg")
set(table "")
foreach(name IN LISTS names)
  file(READ "${FOLDER}/${name}" content)
  string(APPEND table "{\"${name}\", R\"end-of-file(${content})end-of-file\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${table}")
