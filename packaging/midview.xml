<?xml version="1.0" encoding="UTF-8"?>
<!-- The stereo stills that shared-mime-info does not know. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="image/x-mpo">
    <comment>Multi-picture stereo photograph</comment>
    <sub-class-of type="image/jpeg"/>
    <glob pattern="*.mpo"/>
  </mime-type>
  <mime-type type="image/x-jps">
    <comment>Stereo JPEG image</comment>
    <sub-class-of type="image/jpeg"/>
    <glob pattern="*.jps"/>
  </mime-type>
  <mime-type type="image/x-pns">
    <comment>Stereo PNG image</comment>
    <sub-class-of type="image/png"/>
    <glob pattern="*.pns"/>
  </mime-type>
</mime-info>
